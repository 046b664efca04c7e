apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: widgets.{{ .Release.Namespace }}.example.org
  annotations: {helm.sh/resource-policy: keep}
spec:
  group: {{ .Release.Namespace }}.example.org
  scope: Namespaced
  names: {kind: Widget, plural: widgets}
  preserveUnknownFields: false
  versions: [{name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object}}}]
