apiVersion: v1
kind: ServiceAccount
metadata:
  name: app
  annotations:
    helm.sh/hook: post-install
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: app}
spec:
  selector: {matchLabels: {app: app}}
  template:
    metadata: {labels: {app: app}}
    spec:
      terminationGracePeriodSeconds: 0
      serviceAccountName: app
      containers:
        - name: app
          image: busybox:1.37
          command: [sleep, infinity]
