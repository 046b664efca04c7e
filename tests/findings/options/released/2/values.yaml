metrics:
  enabled: false
  alerts:
    enabled: false
  monitor:
    enabled: false
    port: metrics
worker:
  extraEnvFrom: []
portName: web
painter:
  enabled: false
  service:
    enabled: true
