# One entry is asked for by its name.
{{- range $name, $it := .Values.settings }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ $name }}
  labels: {old: {{ hasKey $.Values.settings "legacy" | quote }}}
data: {{ toJson $it.data }}
{{- end }}
