# One pass of the controller, at the version that is installed in the namespace $1.
set -eu
version=$(kubectl get configmap device-policy --namespace "$1" -o jsonpath='{.data.version}')

labels=devices.example.org/present=true
[ "$version" != 1 ] || labels="$labels devices.example.org/legacy-driver=true"
kubectl label nodes --all --overwrite --field-manager=device-policy $labels

policies=$(kubectl get staticpolicies,dynamicpolicies -o name)
status='{"state": "ready", "message": null}'
if echo "$policies" | grep -q ^staticpolicy && echo "$policies" | grep -q ^dynamicpolicy; then
  status='{"state": "notReady", "message": "a StaticPolicy and a DynamicPolicy exclude each other"}'
fi
for policy in $policies; do
  kubectl patch "$policy" --subresource=status --type=merge --field-manager=device-policy --patch "{\"status\": $status}"
done
