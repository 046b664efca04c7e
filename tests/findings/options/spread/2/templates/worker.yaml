apiVersion: apps/v1
kind: Deployment
metadata:
  name: worker
  namespace: {{ .Release.Namespace }}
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
          image: example.org/busybox:1.37
          {{- with .Values.securityContext }}
          securityContext:
            {{- toYaml . | nindent 12 }}
          {{- end }}
