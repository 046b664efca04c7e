{{- if .Values.worker.enabled }}
apiVersion: apps/v1
kind: Deployment
metadata:
  name: worker
spec:
  selector:
    matchLabels:
      app: worker
  template:
    metadata:
      labels: {app: worker, tier: back}
    spec:
      containers:
        - name: main
          image: busybox:1.37
{{- end }}
