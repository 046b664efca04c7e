{{- if .Values.banner.enabled }}
apiVersion: v1
kind: ConfigMap
metadata:
  name: banner
data:
  colours: {{ .Values.banner.colours | quote }}
{{- end }}
