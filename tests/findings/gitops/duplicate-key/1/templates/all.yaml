apiVersion: v1
kind: ConfigMap
metadata:
  name: settings
  labels:
    tier: web
    tier: web
