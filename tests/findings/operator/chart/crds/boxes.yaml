apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: boxes.toys.example.org}
spec:
  group: toys.example.org
  scope: Namespaced
  names: {kind: Box, plural: boxes}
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
              required: [size, colour]
              properties:
                size: {type: integer, minimum: 0}
                colour: {type: string, pattern: "^[a-z0-9-]*$"}
                # A box with an image gets a Deployment too.
                image: {type: string, enum: ["busybox:1.37"]}
            status: {type: object, x-kubernetes-preserve-unknown-fields: true}
