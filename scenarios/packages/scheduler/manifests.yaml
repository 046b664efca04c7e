apiVersion: v1
kind: ServiceAccount
metadata:
  name: scheduler-operator
  namespace: default
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: scheduler-operator
  namespace: default
data:
  defaultQueue: batch
