apiVersion: apps/v1
kind: DaemonSet
metadata:
  name: greeter-agent
  namespace: {{ .Release.Namespace }}
spec:
  selector:
    matchLabels: {app: greeter-agent}
  template:
    metadata:
      labels: {app: greeter-agent}
    spec:
      terminationGracePeriodSeconds: 1
      containers:
        - name: agent
          image: busybox:1.37
          imagePullPolicy: IfNotPresent
          command: [sh, -c, "trap 'exit 0' TERM; tail -f /dev/null & wait"]
