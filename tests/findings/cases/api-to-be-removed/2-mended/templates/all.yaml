apiVersion: storage.k8s.io/v1
kind: VolumeAttributesClass
metadata: {name: "{{ .Release.Namespace }}"}
driverName: example.org
parameters: {tier: gold}
