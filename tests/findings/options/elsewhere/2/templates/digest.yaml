apiVersion: v1
kind: ConfigMap
metadata:
  name: about
  labels:
    chart: app-{{ .Chart.Version }}
data:
  a: b
