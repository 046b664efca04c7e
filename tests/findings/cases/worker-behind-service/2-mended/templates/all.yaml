apiVersion: apps/v1
kind: Deployment
metadata: {name: app}
spec:
  selector: {matchLabels: {app: app, part: web}}
  template:
    metadata:
      labels: {app: app, part: web}
      annotations: {version: "{{ .Chart.Version }}"}
    spec:
      terminationGracePeriodSeconds: 1
      containers:
        - name: main
          image: busybox:1.37
          command: [sh, -c, "httpd -f -p 8080"]
          ports:
            - name: http
              containerPort: 8080
---
apiVersion: v1
kind: Service
metadata: {name: app}
spec:
  selector: {app: app, part: web}
  ports: [{name: http, port: 80, targetPort: 8080}]
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: worker}
spec:
  selector: {matchLabels: {app: app, part: worker}}
  template:
    metadata:
      labels: {app: app, part: worker}
    spec:
      terminationGracePeriodSeconds: 1
      containers:
        - name: main
          image: busybox:1.37
          command: [sh, -c, "sleep 86400"]
