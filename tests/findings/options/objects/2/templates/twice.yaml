apiVersion: v1
kind: ConfigMap
metadata:
  name: team
  labels:
    owner: shop
    {{- if .Values.team }}
    owner: sales
    {{- end }}
data:
  a: b
