{{- define "app.labels" -}}
team: shop
tier: back
{{- end }}
