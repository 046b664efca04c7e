apiVersion: v1
kind: ConfigMap
metadata:
  name: "{{ .Release.Name }}-settings"
data:
  greeting: {{ .Values.greeting | quote }}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: web
spec:
  selector:
    matchLabels:
      app: web
  template:
    metadata:
      labels: {app: web, tier: back}
    spec:
      containers:
        - name: main
          image: busybox:1.37
          envFrom:
            - configMapRef: {name: "{{ .Release.Name }}-settings"}
