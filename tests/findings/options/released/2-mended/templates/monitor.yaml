{{- if and .Values.metrics.enabled .Values.metrics.monitor.enabled }}
apiVersion: v1
kind: ConfigMap
metadata:
  name: monitor
data:
  port: {{ .Values.metrics.monitor.port | quote }}
{{- end }}
