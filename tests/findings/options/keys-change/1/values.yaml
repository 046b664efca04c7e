replicas: 1
image: busybox:1.37
logLevel: info
legacyMode: "off"
# Unused.
colour: red
# Unused.
shape: round
metrics:
  service:
    enabled: false
    port: 9090
