{{- if .Values.tracing }}
apiVersion: v1
kind: ConfigMap
metadata:
  name: tracing
data:
  name: {{ include "app.gone" . }}
{{- end }}
