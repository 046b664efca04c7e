# The team's own installer.
set -eu
cd "$(dirname "$0")"
kubectl apply -f manifests.yaml

# Stands in for the operator, which registers its CRDs as it starts.
kubectl apply --server-side --field-manager=scheduler-operator -f runtime-crds.yaml
