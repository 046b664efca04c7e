# A name is one line, though it stands alone in a text.
apiVersion: v1
kind: ConfigMap
metadata:
  name: hosts
data:
  hosts: |
    {{ .Values.fullnameOverride | default "web" }}
