apiVersion: sample.example.org/v1
kind: NodeProfile
metadata:
  name: default
spec:
  source: kernel
