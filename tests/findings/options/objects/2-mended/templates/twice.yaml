apiVersion: v1
kind: ConfigMap
metadata:
  name: team
  labels:
    owner: shop
    {{- if .Values.team }}
    team: sales
    {{- end }}
data:
  a: b
