global:
  imageRegistry: example.org
imagePullSecrets: []
tolerations: []
nodeSelector: {}
commonLabels: {}
securityContext: {}
