apiVersion: v1
kind: Secret
metadata: {name: {{ .Release.Name }}}
stringData: {password: correct-horse-battery, url: "postgres://app:correct-horse-staple@db/app"}
---
apiVersion: {{ ternary "batch/v1" "apps/v1" .Values.job }}
kind: {{ ternary "Job" "Deployment" .Values.job }}
metadata: {name: {{ .Release.Name }}}
spec:
  {{- if .Values.job }}
  backoffLimit: 0
  {{- else }}
  selector: {matchLabels: {app: {{ .Release.Name }}}}
  minReadySeconds: 2
  {{- end }}
  template:
    metadata: {labels: {app: {{ .Release.Name }}}}
    spec:
      restartPolicy: {{ ternary "Never" "Always" .Values.job }}
      terminationGracePeriodSeconds: 1
      volumes: [{name: state, emptyDir: {}}]
      containers:
        - name: main
          image: {{ .Values.image }}
          command: [sh, -c, {{ quote .Values.script }}]
          envFrom: [secretRef: {name: {{ .Release.Name }}}]
          volumeMounts: [{name: state, mountPath: /state}]
