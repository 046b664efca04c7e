apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: featuregroups.sample.example.org
spec:
  group: sample.example.org
  scope: Cluster
  names: {kind: FeatureGroup, plural: featuregroups}
  versions:
    - name: v1
      served: true
      storage: true
      schema:
        openAPIV3Schema:
          type: object
          properties:
            spec:
              type: object
              properties:
                rule: {type: string}
