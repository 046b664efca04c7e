apiVersion: v1
kind: Service
metadata: {name: {{ .Release.Name }}, labels: {tracked: "true"}}
spec:
  selector: {app: {{ .Release.Name }}}
  ports: [{port: 80, targetPort: http}]
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: {{ .Release.Name }}}
spec:
  strategy: {type: {{ .Values.strategy }}}
  selector: {matchLabels: {app: {{ .Release.Name }}}}
  template:
    metadata: {labels: {app: {{ .Release.Name }}}}
    spec:
      terminationGracePeriodSeconds: 1
      containers:
        - name: web
          image: busybox:1.37
          env: [{name: GREETING, value: {{ quote .Values.greeting }}}]
          command: [sh, -ec, 'echo "$GREETING" > /tmp/index.html; sleep 1; exec httpd -f -p 8080 -h /tmp']
          ports: [{name: http, containerPort: 8080}]
          readinessProbe: {httpGet: {path: /, port: http}, periodSeconds: 1}
