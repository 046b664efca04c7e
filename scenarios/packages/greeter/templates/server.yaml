apiVersion: apps/v1
kind: Deployment
metadata:
  name: greeter-server
  namespace: {{ .Release.Namespace }}
spec:
  selector:
    matchLabels: {app: greeter-server}
  template:
    metadata:
      labels: {app: greeter-server}
    spec:
      serviceAccountName: greeter
      terminationGracePeriodSeconds: 1
      containers:
        - name: server
          image: busybox:1.37
          imagePullPolicy: IfNotPresent
          env:
            - {name: GREETING, value: {{ .Values.greeting | quote }}}
          ports:
            - {name: http, containerPort: 8080}
          command:
            - sh
            - -ec
            - |
              trap 'exit 0' TERM
              echo "$GREETING" >/tmp/index.html
              httpd -f -p 8080 -h /tmp &
              wait $!
---
apiVersion: v1
kind: Service
metadata:
  name: greeter
  namespace: {{ .Release.Namespace }}
spec:
  selector: {app: greeter-server}
  ports:
    - {name: http, port: 80, targetPort: http}
