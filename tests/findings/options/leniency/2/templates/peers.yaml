apiVersion: v1
kind: Service
metadata:
  name: peers
spec:
  clusterIP: None
  ports:
    - port: 80
      {{- with .Values.peers.nodePort }}
      nodePort: {{ . }}
      {{- end }}
