{{- if not .Values.useStatefulSet }}
apiVersion: apps/v1
kind: Deployment
metadata:
  name: web
  labels: {app: web, tier: front}
spec:
  selector:
    matchLabels: {app: web}
  template:
    metadata:
      labels: {app: web, tier: front}
      annotations: {{ toJson .Values.podAnnotations }}
    spec:
      priorityClassName: {{ quote .Values.priorityClassName }}
      containers: {{- include "app.containers" . | nindent 8 }}
{{- end }}
