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
          ports:
            - name: {{ .Values.portName }}
              containerPort: 8080
          readinessProbe:
            httpGet:
              port: web
