{{- range .Values.objects }}
---
{{ tpl (toYaml .) $ }}
{{- end }}
{{- range $kind, $field := .Values.crds }}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: {{ lower $kind }}s.test.example.org
spec:
  group: test.example.org
  scope: Cluster
  names: {kind: {{ $kind }}, plural: {{ lower $kind }}s}
  versions:
    - name: v1
      served: true
      storage: true
      schema:
        openAPIV3Schema: {type: object, properties: { {{ $field }}: {type: string}}}
{{- end }}
{{- range $name, $data := .Values.configMaps }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ tpl $name $ }}
data: {{ tpl (toJson $data) $ }}
{{- end }}
{{- range $name, $label := .Values.deployments }}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ $name }}
spec:
  selector:
    matchLabels: {app: {{ $label }}}
  template:
    metadata:
      labels: {app: {{ $label }}}
    spec:
      terminationGracePeriodSeconds: 1
      containers: [{name: main, image: "busybox:1.37", command: [sleep, "3600"]}]
{{- end }}
{{- range $phase, $spec := .Values.hooks }}
---
apiVersion: batch/v1
kind: Job
metadata:
  name: {{ $phase }}
  annotations:
    helm.sh/hook: {{ $phase }}
    helm.sh/hook-delete-policy: before-hook-creation,hook-succeeded
spec:
  template:
    spec:
      restartPolicy: Never
      containers: [{name: main, image: "busybox:1.37", command: [echo, All done]}]
      {{- with $spec }}{{ toYaml . | nindent 6 }}{{ end }}
{{- end }}
