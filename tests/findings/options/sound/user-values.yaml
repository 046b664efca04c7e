config:
  any: {thing: [1, 2]}
podLabels:
  example.org/team: sales
global:
  zone: south
store:
  enabled: true
  size: 2
