apiVersion: v1
kind: ConfigMap
metadata:
  name: node-keeper
  namespace: {{ .Release.Namespace }}
data:
  undoCordon: {{ .Values.undoCordon | toString | quote }}
