apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: staticpolicies.devices.example.org
spec:
  group: devices.example.org
  scope: Cluster
  names: {kind: StaticPolicy, plural: staticpolicies}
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
                devices: {type: integer}
            status: {type: object, x-kubernetes-preserve-unknown-fields: true}
