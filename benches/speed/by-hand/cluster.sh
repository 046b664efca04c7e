# Sourced by the scripts beside it: a throwaway cluster, as a careful person would make one.
set -euo pipefail
cd "$(dirname "$0")/../../../scenarios/packages"

work=$(mktemp -d)
cluster=by-hand-$$
export KUBECONFIG=$work/kubeconfig KUBECACHEDIR=$work/cache
trap 'kind delete cluster --name "$cluster"; rm -rf "$work"' EXIT
kind create cluster --name "$cluster" --image "kindest/node:v$1" --wait 3m

is() { [ "$1" = "$2" ] || { echo "expected '$2', saw '$1'" >&2; exit 1; }; }
