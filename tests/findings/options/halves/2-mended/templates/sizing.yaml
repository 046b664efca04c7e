{{- if .Values.sizing.enabled }}
apiVersion: autoscaling.k8s.io/v1
kind: VerticalPodAutoscaler
metadata:
  name: web
spec:
  targetRef:
    apiVersion: apps/v1
    kind: {{ if .Values.useStatefulSet }}StatefulSet{{ else }}Deployment{{ end }}
    name: web
{{- end }}
