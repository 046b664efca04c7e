apiVersion: v1
kind: ConfigMap
metadata: {name: catalogue}
data: {items: "nuts, bolts"}
