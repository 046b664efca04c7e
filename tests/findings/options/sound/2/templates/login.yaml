{{- if not .Values.existingSecret }}
apiVersion: v1
kind: Secret
metadata: {name: login}
stringData: {token: example}
{{- end }}
