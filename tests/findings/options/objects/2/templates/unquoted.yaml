apiVersion: apps/v1
kind: Deployment
metadata:
  name: web
  {{- with .Values.podAnnotations }}
  annotations:
    {{- range $name, $value := . }}
    {{ $name }}: {{ $value }}
    {{- end }}
  {{- end }}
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
