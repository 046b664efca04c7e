fullnameOverride: ""
# imagePullSecrets:
#   - my-login
imagePullSecrets: []
topologySpreadConstraints: []
hostNetworking: false
hostPort: ""
rules:
  enabled: false
  excluded: []
cache: {enabled: false, image: busybox, args: [], resources: {}}
exporter: {enabled: false, image: busybox, args: [], resources: {}, hostAliases: []}
settings: {}
