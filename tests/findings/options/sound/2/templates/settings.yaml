apiVersion: v1
kind: ConfigMap
metadata:
  name: settings
data:
  mode: {{ .Values.mode }}
  {{- if .Values.tls.enabled }}
  host: {{ required "Set tls.host." .Values.tls.host }}
  {{- end }}
  config.yaml: |
    {{- toYaml .Values.config | nindent 4 }}
