apiVersion: apps/v1
kind: Deployment
metadata: {name: app}
spec:
  replicas: {{ .Values.replicas }}
  selector: {matchLabels: {app: app}}
  template:
    metadata:
      labels: {app: app}
    spec:
      containers:
        - name: main
          image: "{{ .Values.image }}"
          env:
            - {name: LOG_LEVEL, value: "{{ .Values.logLevel }}"}
            - {name: LEGACY_MODE, value: "{{ .Values.legacyMode }}"}
{{- if .Values.metrics.service.enabled }}
---
apiVersion: v1
kind: Service
metadata: {name: metrics}
spec:
  selector: {app: app}
  ports:
    - port: {{ .Values.metrics.service.port }}
{{- end }}
