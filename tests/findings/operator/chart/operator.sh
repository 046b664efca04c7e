# A Box gets a ConfigMap for its size and one for its colour. $BUGS names the faults.
trap 'exit 0' TERM
has_bug() { case ",$BUGS," in *",$1,"*) true ;; *) false ;; esac; }
exists() { grep -q "^ConfigMap|$1|" /tmp/objects; }
set_phase() {
  kubectl patch box "$name" --subresource status --type merge \
    -p "{\"status\": {\"phase\": \"$1\", \"observedGeneration\": $generation}}"
}
set_finalizers() { kubectl patch box "$name" --type merge -p "{\"metadata\": {\"finalizers\": $1}}"; }

# Its arguments are the apiVersion, the kind, the name, and the rest of the object.
put() {
  kubectl apply --server-side --field-manager boxes -f - <<END
apiVersion: $1
kind: $2
metadata:
  name: $3
  ownerReferences: [{apiVersion: toys.example.org/v1, kind: Box, name: $name, uid: $uid}]
$4
END
}

put_pod() {
  labels="box: $name"
  if has_bug rolls; then labels="$labels, edition: $EDITION"; fi
  put apps/v1 Deployment "$name" "spec:
  selector: {matchLabels: {box: $name}}
  template:
    metadata: {labels: {$labels}}
    spec: {terminationGracePeriodSeconds: 1, containers: [{name: main, image: '$image', command: [sleep, '86400']}]}"
}

put_children() {
  # stale: the size is written only once.
  if ! { has_bug stale && exists "$name-size"; }; then
    put v1 ConfigMap "$name-size" "data: {size: '$size'}" || return
  fi
  # pair: the second object is made only together with the first.
  if ! { has_bug pair && exists "$name-size" && ! exists "$name-colour"; }; then
    put v1 ConfigMap "$name-colour" "data: {colour: '$colour'}" || return
  fi
  if [ -n "$image" ]; then put_pod; else kubectl delete deployment "$name" --ignore-not-found; fi
}

reconcile() {
  if [ -n "$deleted" ]; then set_finalizers null; return; fi
  if has_bug asleep || { has_bug gives-up && [ "$phase" = Failed ]; }; then return; fi
  if has_bug panics && [ -z "$colour" ]; then echo "panic: $name has no colour"; exit 2; fi
  if [ -z "$finalizers" ]; then set_finalizers '["toys.example.org/box"]' || return; fi
  if [ "$observed" = "$generation" ] && [ -n "$has_resumed" ]; then
    if [ "$phase" = Failed ] || { exists "$name-size" && { exists "$name-colour" || has_bug pair; }; }; then return; fi
  fi
  if [ "$size" = 0 ] || has_bug strict; then set_phase Failed; else put_children && set_phase Ready; fi
}

fields='{.kind}|{.metadata.name}|{.metadata.uid}|{.metadata.generation}|{.metadata.finalizers}|{.metadata.deletionTimestamp}'
fields="$fields|{.status.observedGeneration}|{.status.phase}|{.spec.size}|{.spec.colour}|{.spec.image}"
while true; do
  kubectl get boxes,configmaps -o jsonpath="{range .items[*]}$fields{'\n'}{end}" >/tmp/objects
  while IFS='|' read -r kind name uid generation finalizers deleted observed phase size colour image <&3; do
    if [ "$kind" = Box ]; then reconcile; fi
  done 3</tmp/objects
  has_resumed=yes
  sleep 0.5
done
