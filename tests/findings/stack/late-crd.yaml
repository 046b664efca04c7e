apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: visits.example.org}
spec:
  group: example.org
  scope: Namespaced
  names: {kind: Visit, plural: visits}
  versions: [{name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object}}}]
