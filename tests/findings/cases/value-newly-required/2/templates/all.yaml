apiVersion: v1
kind: ConfigMap
metadata: {name: settings}
{{- if not .Values.tillId }}
{{- fail "\nSETTINGS MISSING: earlier versions made this up.\n\n   Set it with --set tillId=ID\n" }}
{{- end }}
