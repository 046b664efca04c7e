apiVersion: v1
kind: ConfigMap
metadata:
  name: settings
  {{- with .Values.commonLabels }}
  labels:
    {{- toYaml . | nindent 4 }}
  {{- end }}
data:
  a: b
