{{- define "app.containers" -}}
- name: web
  image: {{ .Values.image }}
  args: {{ toJson .Values.args }}
  resources: {{ toJson .Values.resources }}
  env:
    - name: USER
      valueFrom:
        secretKeyRef: {name: {{ .Values.existingSecret | default "login" }}, key: USER}
{{- if .Values.sidecars.alerts.enabled }}
- name: alerts
  image: {{ .Values.sidecars.alerts.image }}
  args: [{{ .Values.sidecars.alerts.folder }}, {{ .Values.sidecars.alerts.level }}]
{{- end }}
{{- if .Values.sidecars.plugins.enabled }}
- name: plugins
  image: {{ .Values.sidecars.plugins.image }}
  args: [{{ .Values.sidecars.plugins.folder }}, {{ .Values.sidecars.plugins.level }}]
{{- end }}
{{- end }}
