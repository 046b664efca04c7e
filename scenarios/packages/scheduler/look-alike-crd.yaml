# Another product's CRD, whose group only begins like the scheduler's.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: queues.scheduler.example.org.other
spec:
  group: scheduler.example.org.other
  scope: Cluster
  names: {kind: Queue, plural: queues}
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
                depth: {type: integer}
