{{- if not (has "down" .excluded) }}down: up == 0{{ end }}
