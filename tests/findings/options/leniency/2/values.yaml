extraObjects: []
ingress:
  enabled: false
  tls: []
peers:
  nodePort: ""
backup:
  enabled: false
  targets: []
# settings:
#   web:
#     data:
#       image: busybox
settings: {}
service:
  extraPorts: []
