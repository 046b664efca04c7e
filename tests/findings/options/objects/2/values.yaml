tracing: false
sticky: false
podAnnotations: {}
banner:
  enabled: false
  colours: {text: black}
team: false
backup:
  enabled: false
  image: ""
mirror:
  enabled: false
  port: ""
legacyPolicy: false
cache: true
