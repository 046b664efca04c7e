apiVersion: greeter.example.org/v1
kind: Greeting
metadata:
  name: default
  namespace: {{ .Release.Namespace }}
spec:
  text: {{ .Values.greeting | quote }}
