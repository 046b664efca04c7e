{{- if .Values.painter.enabled }}
apiVersion: apps/v1
kind: Deployment
metadata:
  name: painter
spec:
  selector:
    matchLabels:
      app: painter
  template:
    metadata:
      labels: {app: painter, tier: back}
    spec:
      containers:
        - name: main
          image: busybox:1.37
          env:
            - name: TOKEN
              valueFrom:
                secretKeyRef: {name: painter, key: token}
{{- if .Values.painter.service.enabled }}
---
apiVersion: v1
kind: Service
metadata: {name: painter}
spec:
  selector: {app: painter}
  ports: [{port: 80}]
{{- end }}
{{- end }}
