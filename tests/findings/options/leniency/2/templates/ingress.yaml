{{- if .Values.ingress.enabled }}
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  name: web
spec:
  defaultBackend:
    service: {name: peers, port: {number: 80}}
  tls:
    {{- range .Values.ingress.tls }}
    - hosts: {{ toJson .hosts }}
      secretName: {{ .secretName | toString | quote }}
    {{- end }}
{{- end }}
