apiVersion: v1
kind: ConfigMap
metadata: {name: settings}
data: {till: {{ .Values.tillId | default "first" }}}
