{{- if .Values.metrics }}
apiVersion: v1
kind: ConfigMap
metadata:
  name: metrics
data:
  name: {{ .Chart.Name }}
{{- end }}
