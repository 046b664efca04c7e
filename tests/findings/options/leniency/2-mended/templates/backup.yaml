{{- if .Values.backup.enabled }}
apiVersion: example.org/v1
kind: Backup
metadata:
  name: web
spec:
  targets: {{ toJson .Values.backup.targets }}
{{- end }}
