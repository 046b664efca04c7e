{{- if .Values.legacyPolicy }}
apiVersion: policy/v1beta1
kind: PodSecurityPolicy
metadata: {name: app}
{{- end }}
