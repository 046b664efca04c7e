{{- range list "Gear" "Spring" }}
---
{{ include "gearbox.crd" (dict "kind" . "version" $.Values.version) }}
{{- end }}
