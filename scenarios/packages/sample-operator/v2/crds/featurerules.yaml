apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: featurerules.sample.example.org
spec:
  group: sample.example.org
  scope: Cluster
  names: {kind: FeatureRule, plural: featurerules}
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
                feature: {type: string}
                taint: {type: boolean}
