apiVersion: v1
kind: Service
metadata:
  name: peers
spec:
  type: NodePort
  ports:
    - name: peers
      port: 80
      {{- with .Values.peers.nodePort }}
      nodePort: {{ . }}
      {{- end }}
    {{- range .Values.service.extraPorts }}
    - {{- toYaml . | nindent 6 }}
    {{- end }}
