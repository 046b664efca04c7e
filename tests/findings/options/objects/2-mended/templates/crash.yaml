{{- if .Values.tracing }}
{{- range list "a" }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: tracing
data:
  release: {{ $.Release.Name | quote }}
{{- end }}
{{- end }}
