apiVersion: v1
kind: ServiceAccount
metadata:
  name: sample-operator
  namespace: {{ .Release.Namespace }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: sample-operator
rules:
  - apiGroups: [""]
    resources: [nodes]
    verbs: [get, list, patch]
  - apiGroups: [sample.example.org]
    resources: [nodeprofiles, nodeprofiles/status]
    verbs: [get, list, watch, patch, delete]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: sample-operator
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: sample-operator}
subjects:
  - {kind: ServiceAccount, name: sample-operator, namespace: {{ .Release.Namespace }}}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: sample-operator
  namespace: {{ .Release.Namespace }}
spec:
  # There is no leader election, so two versions must never run at once.
  strategy: {type: Recreate}
  selector:
    matchLabels: {app: sample-operator}
  template:
    metadata:
      labels: {app: sample-operator}
    spec:
      serviceAccountName: sample-operator
      terminationGracePeriodSeconds: 1
      containers:
        - name: operator
          image: alpine/kubectl:1.34.1
          imagePullPolicy: IfNotPresent
          env:
            - {name: VERSION, value: {{ .Chart.Version | quote }}}
          command:
            - sh
            - -c
            - |
              {{- .Files.Get "files/operator.sh" | nindent 14 }}
