#!/usr/bin/env bash
# scenarios/quickstart.yaml by hand. Takes a Kubernetes version.
source "$(dirname "$0")/cluster.sh"

has_crd_of() { kubectl diff --server-side --force-conflicts -f "widgets/$1/crds"; }

helm install widgets widgets/v1 -n widgets --create-namespace --wait
has_crd_of v1

helm upgrade widgets widgets/v2 -n widgets --wait
is "$(kubectl get configmap widgets -n widgets -o jsonpath='{.data.version}')" 2.0.0
if has_crd_of v2; then exit 1; fi

helm uninstall widgets -n widgets --wait
is "$(kubectl get configmap widgets -n widgets --ignore-not-found -o name)" ""
