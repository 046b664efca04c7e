apiVersion: v1
kind: ConfigMap
metadata:
  name: settings
  labels:
    chart: {{ .Chart.Name }}-{{ .Chart.Version }}
