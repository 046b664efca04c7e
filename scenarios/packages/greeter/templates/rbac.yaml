apiVersion: v1
kind: ServiceAccount
metadata:
  name: greeter
  namespace: {{ .Release.Namespace }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: greeter
rules:
  - apiGroups: [greeter.example.org]
    resources: [greetings]
    verbs: [get, list, watch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: greeter
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: greeter}
subjects:
  - {kind: ServiceAccount, name: greeter, namespace: {{ .Release.Namespace }}}
