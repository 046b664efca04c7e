enabled: true
global:
  zone: north
size: 1
