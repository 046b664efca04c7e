# The team's own uninstaller. It finds CRDs by a Helm label that the operator's CRDs do not carry.
set -eu
cd "$(dirname "$0")"
kubectl delete -f manifests.yaml
kubectl delete crds --selector app.kubernetes.io/managed-by=Helm,app.kubernetes.io/instance=scheduler
