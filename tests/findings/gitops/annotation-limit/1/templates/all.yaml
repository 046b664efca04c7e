apiVersion: v1
kind: ConfigMap
metadata:
  name: dashboards
data:
  all.json: {{ repeat 270000 "x" }}
