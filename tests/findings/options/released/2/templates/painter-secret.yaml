{{- if and .Values.painter.enabled .Values.painter.service.enabled }}
apiVersion: v1
kind: Secret
metadata: {name: painter}
stringData: {token: example}
{{- end }}
