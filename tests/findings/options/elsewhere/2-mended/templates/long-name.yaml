apiVersion: v1
kind: Service
metadata:
  name: {{ printf "%s-web-frontend" .Release.Name | trunc 63 | trimSuffix "-" }}
spec:
  selector: {app: web}
  ports: [{port: 80}]
