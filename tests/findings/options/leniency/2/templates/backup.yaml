{{- if .Values.backup.enabled }}
apiVersion: example.org/v1
kind: Backup
metadata:
  name: web
spec:
  targets:
    {{- range .Values.backup.targets }}
    - {{ . }}
    {{- end }}
{{- end }}
