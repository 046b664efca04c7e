apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ .Chart.Name }}
data:
  size: {{ .Values.size | quote }}
  zone: {{ .Values.global.zone | quote }}
