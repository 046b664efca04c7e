apiVersion: v1
kind: ConfigMap
metadata:
  name: about
  labels:
    chart: app-{{ .Chart.Version | replace "+" "_" }}
data:
  a: b
