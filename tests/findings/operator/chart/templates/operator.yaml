apiVersion: v1
kind: ServiceAccount
metadata: {name: boxes}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: {name: boxes}
rules:
  - {apiGroups: [toys.example.org], resources: [boxes, boxes/status], verbs: [get, list, patch]}
  - {apiGroups: [""], resources: [configmaps], verbs: [get, list, create, patch]}
  - {apiGroups: [apps], resources: [deployments], verbs: [get, list, watch, create, patch, delete]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: boxes}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: boxes}
subjects: [{kind: ServiceAccount, name: boxes, namespace: {{ .Release.Namespace }}}]
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: boxes}
spec:
  strategy: {type: Recreate}
  selector: {matchLabels: {app: boxes}}
  template:
    metadata: {labels: {app: boxes}}
    spec:
      serviceAccountName: boxes
      terminationGracePeriodSeconds: 1
      containers:
        - name: operator
          image: alpine/kubectl:1.34.1
          command: [sh, -c, {{ .Files.Get "operator.sh" | replace "$" "$$" | quote }}]
          env:
            - {name: BUGS, value: {{ join "," .Values.bugs | quote }}}
            - {name: EDITION, value: {{ .Values.edition | quote }}}
