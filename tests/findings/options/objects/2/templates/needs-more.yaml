{{- if .Values.backup.enabled }}
apiVersion: apps/v1
kind: Deployment
metadata:
  name: backup
spec:
  selector:
    matchLabels:
      app: backup
  template:
    metadata:
      labels: {app: backup, tier: back}
    spec:
      containers:
        - name: main
          image: {{ .Values.backup.image | quote }}
{{- end }}
