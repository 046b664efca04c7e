# For a parent chart's condition.
enabled: true
global: {}
mode: single
replicas: 1
tls:
  enabled: false
  host: ""
legacy: false
existingSecret: ""
serviceAccount:
  create: true
  name: ""
config: {}
podLabels: {}
store:
  enabled: false
