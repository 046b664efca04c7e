apiVersion: v1
kind: ServiceAccount
metadata: {name: tracker}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: {{ .Release.Namespace }}-tracker}
rules:
  - {apiGroups: [""], resources: [services], verbs: [list]}
  - {apiGroups: [apiextensions.k8s.io], resources: [customresourcedefinitions], verbs: [create, get, patch]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: {{ .Release.Namespace }}-tracker}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: {{ .Release.Namespace }}-tracker}
subjects: [{kind: ServiceAccount, name: tracker, namespace: {{ .Release.Namespace }}}]
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: tracker}
spec:
  selector: {matchLabels: {app: tracker}}
  template:
    metadata: {labels: {app: tracker}}
    spec:
      serviceAccountName: tracker
      terminationGracePeriodSeconds: 1
      containers:
        - name: operator
          image: alpine/kubectl:1.34.1
          command: [sh, -ec]
          args:
            - |
              # The CRD is made only once there is a Service to track.
              until [ -n "$(kubectl get services --all-namespaces --selector tracked=true --output name)" ]; do sleep 1; done
              kubectl apply -f - <<EOF
              apiVersion: apiextensions.k8s.io/v1
              kind: CustomResourceDefinition
              metadata: {name: visits.tracker.example.org}
              spec:
                group: tracker.example.org
                scope: Namespaced
                names: {kind: Visit, plural: visits}
                versions: [{name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object}}}]
              EOF
              sleep 86400
