apiVersion: storage.k8s.io/v1beta1
kind: VolumeAttributesClass
metadata: {name: "{{ .Release.Namespace }}"}
driverName: example.org
parameters: {tier: gold}
