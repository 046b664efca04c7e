{{- if .Values.painter.enabled }}
apiVersion: v1
kind: Secret
metadata: {name: painter}
stringData: {token: example}
{{- end }}
