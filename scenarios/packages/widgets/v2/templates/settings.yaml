apiVersion: v1
kind: ConfigMap
metadata:
  name: widgets
  namespace: {{ .Release.Namespace }}
data:
  version: {{ .Chart.Version | quote }}
