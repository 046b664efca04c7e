apiVersion: v1
kind: ConfigMap
metadata:
  name: dashboards
  annotations: {argocd.argoproj.io/sync-options: ServerSideApply=true}
data:
  all.json: {{ repeat 270000 "x" }}
