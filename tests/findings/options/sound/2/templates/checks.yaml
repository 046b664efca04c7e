{{- if .Values.legacy }}
{{- fail "legacy is no longer supported." }}
{{- end }}
{{- if and (eq .Values.mode "cluster") (not .Values.store.enabled) }}
{{- fail "A cluster needs store.enabled." }}
{{- end }}
