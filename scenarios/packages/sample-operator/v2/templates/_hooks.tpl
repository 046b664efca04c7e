{{/* The annotations of a hook object. Takes a list: phase, weight. */}}
{{- define "hook.annotations" -}}
annotations:
  helm.sh/hook: {{ first . }}
  helm.sh/hook-weight: {{ last . | quote }}
  helm.sh/hook-delete-policy: before-hook-creation,hook-succeeded
{{- end }}

{{/* A ServiceAccount with one rule, which lasts as long as the phase. Takes: name, namespace, phase, rule. */}}
{{- define "hook.account" -}}
apiVersion: v1
kind: ServiceAccount
metadata:
  name: {{ .name }}
  namespace: {{ .namespace }}
  {{- include "hook.annotations" (list .phase 0) | nindent 2 }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: {{ .name }}
  {{- include "hook.annotations" (list .phase 0) | nindent 2 }}
rules:
  - {{ .rule }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: {{ .name }}
  {{- include "hook.annotations" (list .phase 0) | nindent 2 }}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: {{ .name }}}
subjects:
  - {kind: ServiceAccount, name: {{ .name }}, namespace: {{ .namespace }}}
{{- end }}

{{/* A hook Job up to its container's command. Takes: name, namespace, phase, and optionally account. */}}
{{- define "hook.job" -}}
apiVersion: batch/v1
kind: Job
metadata:
  name: {{ .name }}
  namespace: {{ .namespace }}
  {{- include "hook.annotations" (list .phase 1) | nindent 2 }}
spec:
  backoffLimit: 0
  template:
    spec:
      serviceAccountName: {{ .account | default .name }}
      restartPolicy: Never
      terminationGracePeriodSeconds: 1
      containers:
        - name: hook
          image: alpine/kubectl:1.34.1
          imagePullPolicy: IfNotPresent
          command: [sh, -ec]
{{- end }}
