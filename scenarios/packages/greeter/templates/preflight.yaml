apiVersion: batch/v1
kind: Job
metadata:
  name: greeter-preflight
  namespace: {{ .Release.Namespace }}
  annotations:
    helm.sh/hook: pre-install,pre-upgrade
    helm.sh/hook-delete-policy: before-hook-creation,hook-succeeded,hook-failed
spec:
  backoffLimit: 0
  template:
    spec:
      restartPolicy: Never
      terminationGracePeriodSeconds: 1
      containers:
        - name: preflight
          image: busybox:1.37
          imagePullPolicy: IfNotPresent
          env:
            - {name: GREETING, value: {{ .Values.greeting | quote }}}
          command: [sh, -ec, 'test -n "$GREETING"; echo "The greeting is set"']
