{{- range $name, $it := .Values.settings }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ $name }}
  labels: {legacy: {{ contains "legacy" ($it.data.image | default "") | quote }}}
data: {{ toJson $it.data }}
{{- end }}
