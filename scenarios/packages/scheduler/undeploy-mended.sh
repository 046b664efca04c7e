# The mended uninstaller. It finds CRDs by their whole group, so a look-alike is left alone.
set -eu
cd "$(dirname "$0")"
kubectl delete -f manifests.yaml
crds=$(kubectl get crds -o jsonpath='{.items[?(@.spec.group=="scheduler.example.org")].metadata.name}')
[ -z "$crds" ] || kubectl delete crds $crds
