apiVersion: v1
kind: Service
metadata: {name: web}
spec:
  selector: {app: web}
  ports: [{port: 80}]
  {{- if .Values.sticky }}
  sessionAffinity: ClientIP
  {{- end }}
