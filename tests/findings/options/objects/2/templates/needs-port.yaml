{{- if .Values.mirror.enabled }}
apiVersion: v1
kind: ConfigMap
metadata:
  name: mirror
data:
  address: mirror:{{ .Values.mirror.port }}
{{- end }}
