# Labels every node once, then marks each NodeProfile ready as it appears or changes.
trap 'exit 0' TERM
echo "sample-operator $VERSION starting"

prefix=feature.node.kubernetes.io
until kubectl label nodes --all --overwrite \
  "$prefix/sample.present=true" "$prefix/sample.kernel=$(uname -s)" "$prefix/sample.machine=$(uname -m)"; do
  sleep 0.3
done

mark_ready() {
  while read -r name generation; do
    kubectl patch nodeprofile "$name" --subresource=status --type=merge --field-manager=sample-operator \
      --patch "{\"status\": {\"state\": \"ready\", \"operator\": \"$VERSION\", \"observedGeneration\": $generation}}"
  done
}

# A change to the CRD ends the watch. The loop is in the background so that the trap runs at once.
while true; do
  kubectl get nodeprofiles --watch -o jsonpath='{.metadata.name} {.metadata.generation}{"\n"}' | mark_ready
  sleep 0.3
done &
wait
