apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: {{ .Release.Namespace }}-all
aggregationRule:
  clusterRoleSelectors: [{matchLabels: {part-of: {{ .Release.Namespace }}}}]
rules: []
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: {{ .Release.Namespace }}-part
  labels: {part-of: {{ .Release.Namespace }}}
rules: [{apiGroups: [""], resources: [configmaps], verbs: [get]}]
