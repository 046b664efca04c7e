apiVersion: v1
kind: ConfigMap
metadata: {name: settings}
data:
  cluster: {{ dig "metadata" "uid" "" (lookup "v1" "Namespace" "" "kube-system") | quote }}
