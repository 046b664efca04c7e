{{- if and .Values.staticPolicy .Values.dynamicPolicy }}
{{- fail "choose staticPolicy or dynamicPolicy, not both" }}
{{- end }}
apiVersion: v1
kind: ConfigMap
metadata:
  name: device-policy
  namespace: {{ .Release.Namespace }}
data:
  version: {{ .Values.version | quote }}
{{- range $kind, $wanted := dict "StaticPolicy" .Values.staticPolicy "DynamicPolicy" .Values.dynamicPolicy }}
{{- if $wanted }}
---
apiVersion: devices.example.org/v1
kind: {{ $kind }}
metadata:
  name: default
spec:
  devices: 1
{{- end }}
{{- end }}
