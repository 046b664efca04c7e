apiVersion: apps/v1
kind: Deployment
metadata: {name: app}
spec:
  replicas: {{ .Values.replicaCount }}
  selector: {matchLabels: {app: app}}
  template:
    metadata:
      labels: {app: app}
    spec:
      containers:
        - name: main
          image: "{{ .Values.image.repository }}:{{ .Values.image.tag }}"
          env:
            - {name: LOG_LEVEL, value: "{{ .Values.logLevel }}"}
            - {name: REGION, value: "{{ .Values.region }}"}
{{- if .Values.monitoring.service.enabled }}
---
apiVersion: v1
kind: Service
metadata: {name: metrics}
spec:
  selector: {app: app}
  ports:
    - port: {{ .Values.monitoring.service.port }}
{{- end }}
