apiVersion: v1
kind: ConfigMap
metadata:
  name: cache
data:
  cache: {{ .Values.cache | default true | quote }}
