apiVersion: v1
kind: ServiceAccount
metadata: {name: app}
---
apiVersion: batch/v1
kind: Job
metadata:
  name: migrate
  annotations:
    helm.sh/hook: pre-upgrade
    helm.sh/hook-delete-policy: before-hook-creation,hook-succeeded
spec:
  template:
    spec:
      restartPolicy: Never
      serviceAccountName: app
      containers: [{name: main, image: "busybox:1.37", command: ["true"]}]
