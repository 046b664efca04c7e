apiVersion: v1
kind: Service
metadata:
  name: {{ printf "%s-web-frontend" .Release.Name }}
spec:
  selector: {app: web}
  ports: [{port: 80}]
