apiVersion: v1
kind: ServiceAccount
metadata:
  name: gearbox
  namespace: {{ .Release.Namespace }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: gearbox
rules:
  - apiGroups: [apiextensions.k8s.io]
    resources: [customresourcedefinitions]
    verbs: [get, create, patch]
  - apiGroups: [gearbox.example.org]
    resources: [gears]
    verbs: [get, list, watch, delete]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: gearbox
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: gearbox}
subjects:
  - {kind: ServiceAccount, name: gearbox, namespace: {{ .Release.Namespace }}}
---
apiVersion: gearbox.example.org/v1
kind: Gear
metadata:
  name: main
spec:
  size: 12
