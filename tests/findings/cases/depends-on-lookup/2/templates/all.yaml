apiVersion: v1
kind: ConfigMap
metadata: {name: settings}
data: {cluster: {{ with lookup "v1" "Namespace" "" "kube-system" }}{{ quote .metadata.uid }}{{ else }}none{{ end }}}
