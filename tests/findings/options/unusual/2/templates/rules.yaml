# Only a file reads `excluded`.
{{- if .Values.rules.enabled }}
apiVersion: v1
kind: ConfigMap
metadata:
  name: rules
data:
  all: |
    {{- range $path, $_ := .Files.Glob "rules/*" }}
    {{- tpl ($.Files.Get $path) (dict "excluded" $.Values.rules.excluded "Template" $.Template) | nindent 4 }}
    {{- end }}
{{- end }}
