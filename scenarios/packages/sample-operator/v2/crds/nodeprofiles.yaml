apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: nodeprofiles.sample.example.org
spec:
  group: sample.example.org
  scope: Cluster
  names: {kind: NodeProfile, plural: nodeprofiles}
  versions:
    - name: v1
      served: true
      storage: true
      subresources: {status: {}}
      schema:
        openAPIV3Schema:
          type: object
          properties:
            spec:
              type: object
              properties:
                source: {type: string}
                priority: {type: integer}
            status: {type: object, x-kubernetes-preserve-unknown-fields: true}
