global:
  storageClass: ""
useStatefulSet: false
image: busybox
args: []
resources: {}
podAnnotations: {}
priorityClassName: ""
existingSecret: ""
networkPolicy:
  enabled: false
sidecars:
  alerts: {enabled: false, image: busybox, folder: /alerts, level: info}
  plugins: {enabled: false, image: busybox, folder: /plugins, level: info}
sizing:
  enabled: false
