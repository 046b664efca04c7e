{{- if and .Values.legacyPolicy (.Capabilities.APIVersions.Has "policy/v1beta1/PodSecurityPolicy") }}
apiVersion: policy/v1beta1
kind: PodSecurityPolicy
metadata: {name: app}
{{- end }}
