{{- if .Values.useStatefulSet }}
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: web
spec:
  selector:
    matchLabels: {app: web}
  template:
    metadata:
      labels: {app: web, tier: front}
      annotations: {{ toJson .Values.podAnnotations }}
    spec:
      priorityClassName: {{ quote .Values.priorityClassName }}
      containers: {{- include "app.containers" . | nindent 8 }}
  volumeClaimTemplates:
    - metadata: {name: data}
      spec:
        storageClassName: {{ .Values.global.storageClass | default "standard" }}
        accessModes: [ReadWriteOnce]
        resources: {requests: {storage: 1Gi}}
    - metadata: {name: journal}
      spec:
        storageClassName: {{ .Values.global.storageClass | default "standard" }}
        accessModes: [ReadWriteOnce]
        resources: {requests: {storage: 1Gi}}
{{- end }}
