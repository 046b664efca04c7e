apiVersion: apps/v1
kind: Deployment
metadata: {name: app}
spec:
  selector: {matchLabels: {app: app}}
  template:
    metadata:
      labels: {app: app}
      annotations: {stamp: {{ randAlphaNum 8 | quote }}}
    spec: {containers: [{name: main, image: "busybox:1.37", command: [sleep, "9999"]}]}
