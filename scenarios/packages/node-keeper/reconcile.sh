# One pass of the controller, with the settings that are installed in the namespace $1.
set -eu
undo=$(kubectl get configmap node-keeper --namespace "$1" -o jsonpath='{.data.undoCordon}')

# The controller marks the nodes that it cordons itself. The fault is to ignore that mark.
selector=node-keeper.example.org/state=maintenance
[ "$undo" != true ] || selector=

nodes=$(kubectl get nodes --field-selector spec.unschedulable=true --selector "$selector" -o name)
[ -n "$nodes" ] || echo "No node to return to service"
for node in $nodes; do
  kubectl patch "$node" --type=merge --field-manager=node-keeper --patch "{
    \"metadata\": {
      \"labels\": {\"node-keeper.example.org/state\": \"in-service\"},
      \"annotations\": {\"node-keeper.example.org/returned-at\": \"$(date -u +%Y-%m-%dT%H:%M:%SZ) by pass $$\"}
    },
    \"spec\": {\"unschedulable\": false}
  }"
done
