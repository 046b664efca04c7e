tracing: false
metrics: false
persistence:
  enabled: false
worker:
  enabled: false
crds:
  enabled: false
