# Plain YAML, so that a scenario can also hand this file to kubectl.
apiVersion: batch/v1
kind: Job
metadata:
  name: gearbox-post-delete
  annotations:
    helm.sh/hook: post-delete
    helm.sh/hook-delete-policy: before-hook-creation,hook-succeeded
spec:
  backoffLimit: 0
  template:
    spec:
      restartPolicy: Never
      terminationGracePeriodSeconds: 1
      containers:
        - name: hook
          image: alpine/kubectl:1.34.1
          imagePullPolicy: IfNotPresent
          command: [echo, The post-delete hook ran]
