replicaCount: 1
image:
  repository: busybox
  tag: "1.37"
logLevel: warn
region: north
# Unused.
shape: square
monitoring:
  service:
    enabled: false
    port: 9090
