{{/* One CRD. Takes: kind, version. */}}
{{- define "gearbox.crd" -}}
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: {{ lower .kind }}s.gearbox.example.org
spec:
  group: gearbox.example.org
  scope: Cluster
  names: {kind: {{ .kind }}, plural: {{ lower .kind }}s}
  versions:
    - name: v1
      served: true
      storage: true
      schema:
        openAPIV3Schema:
          type: object
          properties:
            spec:
              type: object
              properties:
                size: {type: integer}
                {{- if ge (int .version) 2 }}
                metal: {type: string}
                {{- end }}
{{- end }}

{{/* A hook Job up to its container's command. Takes: phase, namespace. */}}
{{- define "gearbox.job" -}}
apiVersion: batch/v1
kind: Job
metadata:
  name: gearbox-{{ .phase }}
  namespace: {{ .namespace }}
  annotations:
    helm.sh/hook: {{ .phase }}
    helm.sh/hook-delete-policy: before-hook-creation,hook-succeeded
spec:
  backoffLimit: 0
  template:
    spec:
      serviceAccountName: gearbox
      restartPolicy: Never
      terminationGracePeriodSeconds: 1
      containers:
        - name: hook
          image: alpine/kubectl:1.34.1
          imagePullPolicy: IfNotPresent
          command: [sh, -ec]
{{- end }}
