#!/usr/bin/env bash
# chart-testing on a new cluster. Takes a Kubernetes version, an image, and the old and the new chart.
source "$(dirname "$0")/cluster.sh"
kind load docker-image --name "$cluster" "$2"

commit() {
    rm -rf charts/app
    cp -r "$1" charts/app
    sed -i "s/^version:.*/version: $2/" charts/app/Chart.yaml
    git add .
    git -c user.name=bench -c user.email=bench@example.org commit --quiet --message "$2"
}

mkdir -p "$work/repo/charts"
cd "$work/repo"
git init --quiet
commit "$3" 1.0.0
git update-ref refs/remotes/origin/main HEAD
# Across a major version, ct would leave the upgrade out.
commit "$4" 1.1.0

ct install --upgrade --target-branch main | tee "$work/ct.log"
grep --quiet 'previous revision "app => (version: \\"1.0.0' "$work/ct.log"
