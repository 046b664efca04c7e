{{- if and .Values.metrics.enabled .Values.metrics.alerts.enabled }}
apiVersion: v1
kind: ConfigMap
metadata:
  name: alerts
  labels:
    {{- include "app.labels" . | nindent 4 }}
{{- end }}
