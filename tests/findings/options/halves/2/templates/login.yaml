{{- if not .Values.existingSecret }}
apiVersion: v1
kind: Secret
metadata:
  name: login
stringData: {USER: app}
{{- end }}
