{{- if and .Values.metrics.enabled .Values.metrics.alerts.enabled }}
apiVersion: v1
kind: ConfigMap
metadata:
  name: alerts
  labels:
    {{- include "app.labels" . | indent 4 }}
{{- end }}
