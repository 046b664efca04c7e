#!/usr/bin/env bash
# Makes one tool fail in each way that kindwalk knows, and prints what it says. record.yaml runs it.
set -u
tool=$1 here=$PWD work=$(mktemp -d)
cd "$work" || exit
openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout key.pem -out cert.pem \
  -subj /CN=test -addext subjectAltName=IP:127.0.0.1 2>/dev/null
exec 3< <(exec python3 "$here/server.py" cert.pem key.pem 2>/dev/null)
trap "kill $!; rm -r '$work'" EXIT
read -r port other_port tls_port <&3

# record CASE COMMAND...
record() {
  echo "=== $1"
  "${@:2}" 2>&1 | sed -e "s|$work|/work|g; s/:$port\b/:8001/g; s/:$other_port\b/:8002/g; s/:$tls_port\b/:8443/g"
}
quietly() { "$@" >&2; }
given() { quietly kubectl apply -f - <<<"$1"; }
chart() {
  rm -rf shop && mkdir -p shop/templates
  echo "{apiVersion: v2, name: shop, version: 1.0.0}" >shop/Chart.yaml
  printf '%s\n' "$1" >shop/templates/all.yaml
}
deploy() {
  case $tool in
    kubectl) kubectl apply -f shop/templates/all.yaml "${@:2}" ;;
    *) "$tool" upgrade --install "$1" shop "${@:2}" ;;
  esac
}
# install CASE MANIFEST FLAG..., and upgrade CASE OLD NEW
install() { chart "$2" && record "$1" deploy "$1" "${@:3}"; }
upgrade() { chart "$2" && quietly deploy "$1" && install "$1" "$3"; }
render() { chart "$2" && record "$1" "$tool" template shop shop "${@:3}"; }

object() { printf 'apiVersion: %s\nkind: %s\nmetadata: {name: %s}\n%s\n' "$@"; }
containers='containers: [{name: app, image: app}]'
pod() { object v1 Pod "$1" "spec: {$containers, ${2:-}}"; }
workload() {
  object apps/v1 "$1" "$2" "spec: {selector: {matchLabels: {app: $3}}, ${4:-}
    template: {metadata: {labels: {app: $3}}, spec: {$containers}}}"
}
crd() {
  object apiextensions.k8s.io/v1 CustomResourceDefinition "${1,}s.$tool.example.org" \
    "spec: {group: $tool.example.org, scope: Namespaced, names: {kind: $1, plural: ${1,}s}, $2}"
}
version() { echo "{name: $1, served: true, storage: $2, schema: {openAPIV3Schema: {type: object}}}"; }
only() { echo "matchConditions: [{name: only, expression: \"object.metadata.name == '$1'\"}]"; }
config_maps='[{apiGroups: [""], apiVersions: [v1], operations: [CREATE], resources: [configmaps]}]'
webhook() {
  object admissionregistration.k8s.io/v1 ValidatingWebhookConfiguration "$1" "webhooks: [{name: $1.example.org,
    clientConfig: $2, rules: $config_maps, $(only "$1"), sideEffects: None, admissionReviewVersions: [v1]}]"
}

of_templates() {
  render fail $'\n{{ fail "Please set auth.password." }}'
  render fail-on-lines '{{ fail "\nGone.\n\n  add --set db.id=ID" }}'
  render required 'a: {{ required "tillId is required" .Values.tillId }}'
  render required-in-helper $'{{ define "id" }}{{ required "tillId is required" .Values.tillId }}{{ end }}\na: {{ include "id" . }}'
  render fail-in-tpl 'a: {{ tpl "{{ fail \"no\" }}" . }}'
  render nil-pointer $'\na: {{ .Values.metrics.enabled }}'
  render nil-pointer-in-helper $'{{ define "on" }}{{ .Values.metrics.enabled }}{{ end }}\na: {{ include "on" . }}'
  render wrong-argument 'a: {{ .Values.port | b64enc }}' --set port=80
  render missing-helper 'a: {{ include "gone" . }}'
  render template-syntax $'\n{{ nonsense }}'
  render bad-yaml $'a: b\n  c: d'
  install fail-in-install '{{ fail "no" }}'
  upgrade nil-pointer-in-upgrade '' 'a: {{ .Values.metrics.enabled }}'
  chart ''
  echo '{"required": ["a", "b"], "properties": {"c": {"required": ["d"]}}}' >shop/values.schema.json
  record schema "$tool" template shop shop --set c.e=1
  echo "{\"\$ref\": \"http://127.0.0.1:$port/503/schema.json\"}" >shop/values.schema.json
  record schema-server "$tool" template shop shop
  render values-server '' --values "http://127.0.0.1:$port/503/values.yaml"
}

of_objects() {
  upgrade selector "$(workload Deployment selector one)" "$(workload Deployment selector two)"
  upgrade statefulset "$(workload StatefulSet db db 'serviceName: a,')" "$(workload StatefulSet db db 'serviceName: b,')"
  upgrade recreate "$(workload Deployment recreate r)" "$(workload Deployment recreate r 'strategy: {type: Recreate},')"
  upgrade stored-version "$(crd Gear "versions: [$(version v1 true)]")" "$(crd Gear "versions: [$(version v2 true)]")"
  install invalid "$(object v1 Service invalid 'spec: {ports: [{port: 70000}]}')"
  upgrade two-objects "$(workload Deployment a one; echo ---; workload DaemonSet b one)" \
    "$(workload Deployment a two; echo ---; workload DaemonSet b two)"
  install unknown-field "$(object v1 ConfigMap unknown-field 'colour: red')"
  install wrong-type "$(object v1 ResourceQuota wrong-type 'spec: {hard: {pods: many}}')"
  install unknown-kind "$(object example.org/v1 Seal one '')"
  install no-namespace "$(object v1 ConfigMap 'one, namespace: db' '')"
  install runtime-class "$(pod runtime-class 'runtimeClassName: gvisor')"
  install priority-class "$(pod priority-class 'priorityClassName: high')"
  chart "$(workload Deployment conflict c 'replicas: 1, minReadySeconds: 1,')" && quietly deploy conflict
  quietly kubectl patch deployment conflict --field-manager scaler -p '{"spec": {"replicas": 2, "minReadySeconds": 2}}'
  case $tool in
    helm) record conflict deploy conflict ;;
    kubectl) record conflict deploy conflict --server-side ;;
  esac
}

of_admission() {
  local admission=admissionregistration.k8s.io/v1 nowhere='{service: {namespace: default, name: gone}}'
  given "$(webhook denied "{url: 'https://127.0.0.1:$tls_port', caBundle: $(base64 -w0 cert.pem)}")"
  given "$(webhook webhook-down "$nowhere")"
  given "$(object $admission ValidatingAdmissionPolicy policy "spec: {matchConstraints: {resourceRules: $config_maps},
    $(only policy), validations: [{expression: 'false', message: not here}]}")"
  given "$(object $admission ValidatingAdmissionPolicyBinding policy 'spec: {policyName: policy, validationActions: [Deny]}')"
  given "$(object v1 ResourceQuota none 'spec: {hard: {services: "0"}}')"
  given "$(crd Lever "versions: [$(version v1 true), $(version v2 false)],
    conversion: {strategy: Webhook, webhook: {conversionReviewVersions: [v1], clientConfig: $nowhere}}")"
  quietly kubectl label namespace "$tool" pod-security.kubernetes.io/enforce=baseline
  sleep 5
  for case in denied webhook-down policy; do install $case "$(object v1 ConfigMap $case '')"; done
  install quota "$(object v1 Service quota 'spec: {ports: [{port: 80}]}')"
  install pod-security "$(pod pod-security 'hostNetwork: true')"
  install conversion "$(object "$tool.example.org/v2" Lever one '')"
  quietly kubectl delete crd "levers.$tool.example.org" --wait=false
}

of_releases() {
  given "$(object v1 ConfigMap taken '')"
  install not-owned "$(object v1 ConfigMap taken '')"
  install hook-exists "$(object v1 ConfigMap 'taken, annotations: {helm.sh/hook: pre-install, helm.sh/hook-delete-policy: hook-succeeded}' '')"
  chart '' && head -c 1100000 /dev/urandom >shop/large
  record too-large deploy too-large
  chart '' && head -c 3000000 /dev/urandom >shop/large
  record far-too-large deploy far-too-large
  local stuck='nodeSelector: {never: there}'
  install timeout "$(pod timeout "$stuck")" --wait --timeout 3s
  chart "$(pod canceled "$stuck")"
  record canceled timeout 6 "$tool" install canceled shop --wait
  local crashing='{"status": {"phase": "Running", "containerStatuses": [{"name": "app", "image": "app", "imageID": "",
    "ready": false, "restartCount": 3, "state": {"waiting": {"reason": "CrashLoopBackOff"}}}]}}'
  { sleep 3 && quietly kubectl patch pod crash --subresource status -p "$crashing"; } &
  install crash "$(pod crash "$stuck")" --wait --timeout 8s
}

of_pulls() {
  local plain=http://127.0.0.1:$port
  pull() { record "$1" "$tool" pull "${@:2}"; }
  update() {
    echo "repositories: [{name: shop, url: '$2'}]" >repositories.yaml
    record "$1" "$tool" repo update
  }
  export HELM_REPOSITORY_CONFIG=$work/repositories.yaml HELM_REPOSITORY_CACHE=$work/cache
  update index-login "$plain/401"
  update index-missing "$plain/404"
  update index-certificate "https://127.0.0.1:$tls_port/charts"
  update index "$plain/charts"
  pull chart-missing shop/other
  pull version-missing shop/gone --version 2.0.0
  pull archive-missing shop/gone
  pull archive-login shop/private
  pull registry-login "oci://127.0.0.1:$port/403/db" --version 1.0.0 --plain-http
  pull registry-missing "oci://127.0.0.1:$port/db" --version 1.0.0 --plain-http
  pull registry-no-tags "oci://127.0.0.1:$port/db" --plain-http
  pull registry-plain "oci://127.0.0.1:$port/db" --version 1.0.0
}

of_kubectl() {
  install large-annotation "$(object v1 ConfigMap large "data: {a: $(printf 'a%.0s' {1..270000})}")"
  record exists kubectl create namespace "$tool"
  given "$(object apiregistration.k8s.io/v1 APIService v1.down.example.org 'spec: {group: down.example.org, version: v1,
    service: {namespace: default, name: gone}, groupPriorityMinimum: 1, versionPriority: 1}')"
  sleep 2
  record api-down kubectl get --raw /apis/down.example.org/v1
  quietly kubectl delete apiservice v1.down.example.org
  echo "resources: ['http://127.0.0.1:$port/503/base.yaml']" >kustomization.yaml
  record base-server kubectl kustomize
}

cp "$KUBECONFIG" kubeconfig && export KUBECONFIG=$work/kubeconfig
quietly kubectl create namespace "$tool"
quietly kubectl config set-context --current --namespace "$tool"
kubectl version
if [ "$tool" = kubectl ]; then
  of_objects; of_admission; of_kubectl
else
  "$tool" version --template $'Helm {{.Version}}\n' | sed 's/+.*//'
  of_templates; of_objects; of_releases; of_admission; of_pulls
fi
