#!/usr/bin/env bash
# scenarios/sample-operator.yaml by hand. Takes a Kubernetes version.
source "$(dirname "$0")/cluster.sh"
kind load docker-image --name "$cluster" alpine/kubectl:1.34.1

ns=sample-operator
render() { helm template sample-operator "sample-operator/$1" -n $ns "${@:2}"; }
labels() { kubectl get nodes --show-labels | { grep -o 'feature\.node\.kubernetes\.io/[^,]*' || true; } | sort; }
generations() { kubectl get crds -o jsonpath='{range .items[*]}{.spec.names.plural}={.metadata.generation} {end}'; }

deploy() {
    render "$1" --no-hooks >"$work/$1.yaml"
    kubectl apply --server-side --force-conflicts -f "sample-operator/$1/crds"
    kubectl wait --for=condition=Established -f "sample-operator/$1/crds"
    kubectl apply -f "$work/$1.yaml"
    kubectl rollout status -n $ns deployment/sample-operator --timeout=3m
    kubectl wait nodeprofile/default --for=jsonpath='{.status.operator}'="$2" --timeout=1m
}

hook() {
    render v2 --show-only "templates/$1.yaml" >"$work/hook.yaml"
    kubectl create -f "$work/hook.yaml"
    kubectl wait -n $ns "job/sample-operator-$2" --for=condition=Complete --timeout=3m
    kubectl logs -n $ns "job/sample-operator-$2" >"$work/hook.log"
    kubectl delete -f "$work/hook.yaml"
}

kubectl create namespace $ns
deploy v1 1.0.0
is "$(generations)" "featurerules=1 nodeprofiles=1 "
before=$(labels)
is "$(grep -c . <<<"$before")" 3
grep 'sample-operator 1.0.0 starting' <(kubectl logs -n $ns deployment/sample-operator)

hook pre-upgrade upgrade-crds
grep 'Applied 2 CRDs' "$work/hook.log"
is "$(generations)" "featuregroups=1 featurerules=1 nodeprofiles=2 "

deploy v2 2.0.0
is "$(generations)" "featuregroups=1 featurereports=1 featurerules=2 nodeprofiles=2 "
is "$(labels)" "$before"

hook pre-delete remove-profiles
is "$(kubectl get nodeprofiles -o name)" ""

kubectl delete -f "$work/v2.yaml" --ignore-not-found
kubectl wait -n $ns pods -l app=sample-operator --for=delete --timeout=1m
is "$(labels)" "$before"

hook post-delete prune
grep 'Pruned 3 labels' "$work/hook.log"
is "$(labels)" ""
is "$(kubectl get all,serviceaccounts,clusterroles,clusterrolebindings -n $ns -o name | grep sample || true)" ""
