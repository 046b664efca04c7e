#!/usr/bin/env bash
# chart-testing on a new cluster. Takes a Kubernetes version, an image, the old and the new chart,
# and how many copies of the chart the repository has.
source "$(dirname "$0")/cluster.sh"
kind load docker-image --name "$cluster" "$2"

count=$5
commit() {
    for chart in $(seq --format charts/app%g "$count"); do
        rm -rf "$chart"
        cp -r "$1" "$chart"
        sed -i "s/^version:.*/version: $2/; s/^name:.*/name: ${chart#*/}/" "$chart/Chart.yaml"
    done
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
is "$(grep --count 'previous revision "app[0-9]* => (version: \\"1.0.0' "$work/ct.log")" "$count"
