//! `object`, `objects` and `nodeLabels`, with their matchers.

use crate::support::LOCAL;
use crate::support::step_cases::cases;

const PREAMBLE: &str = r#"
cluster: {workers: 1}
steps:
  - name: Prepare
    run: |
      kubectl create namespace shop
      kubectl apply --namespace shop -f - <<'END'
      {apiVersion: v1, kind: List, items: [
        {apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: gadgets.example.org}, spec: {
          group: example.org, scope: Namespaced, names: {kind: Gadget, plural: gadgets}, versions: [{name: v1, served: true, storage: true,
            subresources: {status: {}}, schema: {openAPIV3Schema: {type: object, properties: {
              status: {type: object, default: {}, properties: {phase: {type: string, default: Active}}}}}}}]}},
        {apiVersion: v1, kind: ConfigMap, metadata: {name: a, labels: {tier: web}}, data: {colour: red, size: "1"}},
        {apiVersion: v1, kind: ConfigMap, metadata: {name: b, labels: {tier: web}}, data: {colour: blue, size: "1"}},
        {apiVersion: v1, kind: Secret, metadata: {name: login}, stringData: {password: correct-horse}},
        {apiVersion: v1, kind: Service, metadata: {name: web}, spec: {ports: [{name: a, port: 80}, {name: b, port: 81}]}},
        {apiVersion: v1, kind: Pod, metadata: {name: nowhere}, spec: {nodeSelector: {disk: none}, containers: [{name: c, image: busybox}]}}]}
      END
      kubectl create deployment web --namespace shop --image busybox --replicas 2
      kubectl label nodes --all example.org/rack=1
      kubectl label node --selector node-role.kubernetes.io/control-plane example.org/boss=yes
    expect:
      - {object: deployment/web, namespace: shop, condition: Available, ready: true}
      - {object: pod/nowhere, namespace: shop, condition: PodScheduled=False}
      - {object: cm/a, namespace: shop, save: a}
      - {object: cm/b, namespace: shop, save: b}
      - {object: secret/login, namespace: shop, save: login}
      - {nodeLabels: example.org/, count: ">= 1", save: labels}
"#;

cases! {
    LOCAL, PREAMBLE,

    an_object_exists: "expect: [{object: configmap/a, namespace: shop}]"
        => Passes("configmap/shop/a exists"),
    a_kind_is_written_as_kubectl_takes_it: "expect: [
        {object: deploy/web, namespace: shop}, {object: Deployment/web, namespace: shop},
        {object: deployments.v1.apps/web, namespace: shop}, {object: deployments.apps/web, namespace: shop}]"
        => Passes("deployment/shop/web"),
    nothing_is_absent_from_an_unknown_namespace: "expect: [{object: cm/a, namespace: shp, absent: true, within: 1ms}]"
        => Fails("never seen a namespace shp"),
    a_namespace_may_be_made_by_the_action: "run: kubectl create namespace later, expect: [{objects: pods, namespace: later, count: 0, throughout: true}]"
        => Passes("found none"),

    a_status_of_defaults_is_not_ready: "apply: {manifest: '{apiVersion: example.org/v1, kind: Gadget, metadata: {name: g}}'}, retry: 1m,
        expect: [{object: gadget/g, namespace: default, has: {status: {phase: Active}}}, {object: gadget/g, namespace: default, ready: true, within: 1ms}]"
        => Fails("nobody has written it yet"),
    a_written_status_is_ready: r#"run: "kubectl patch gadget/g --subresource status --type merge -p 'status: {phase: Running}'",
        expect: [{object: gadget/g, namespace: default, ready: true, holds: 100ms}]"#
        => Passes("is ready"),
    ready_passes: "expect: [{object: deployment/web, namespace: shop, ready: true}]"
        => Passes("is ready"),

    a_condition_passes: "expect: [{object: pod/nowhere, namespace: shop, condition: {type: PodScheduled, status: 'False', reason: Unschedulable}}]"
        => Passes("PodScheduled=False with reason Unschedulable"),

    count_passes: "expect: [{objects: pods, namespace: '*', selector: app=web, count: '>= 2'}, {objects: cm, namespace: shop, selector: tier, count: 2}]"
        => Passes("found 2: a and b"),
    every_one_passes: "expect: [
        {objects: cm, namespace: shop, selector: tier=web, has: {data: {size: '1'}}},
        {objects: pods, namespace: shop, selector: app=web, ready: true, condition: Ready, cel: self.spec.nodeName != ''}]"
        => Passes("found 2"),

    same_as_passes_for_node_labels: "run: kubectl label nodes --all other=1, expect: [{nodeLabels: example.org/, sameAs: labels}]"
        => Passes("the same as labels"),
    same_as_sees_a_labels_value: "run: kubectl label nodes --all --overwrite example.org/rack=2, expect: [{nodeLabels: example.org/, sameAs: labels, within: 1ms}]"
        => Fails("is \"2\" now and \"1\" in labels"),
    same_as_overlooks_metadata: "run: kubectl annotate -n shop cm/a seen=yes, expect: [{object: cm/a, namespace: shop, sameAs: a}]"
        => Passes("the same as a"),
    same_as_sees_a_field: r#"run: "kubectl patch -n shop cm/a -p 'data: {colour: green}'", expect: [{object: cm/a, namespace: shop, sameAs: a, within: 1ms}]"#
        => Fails("data.colour is \"green\" now and \"red\" in a"),
    same_as_sees_an_object_made_anew: "run: kubectl get -n shop cm/b -o yaml | kubectl replace --force -f -, expect: [{object: cm/b, namespace: shop, sameAs: b, within: 1ms}]"
        => Fails("configmap/shop/b: uid is"),
    same_as_hashes_a_secret: r#"run: "kubectl patch -n shop secret/login -p 'data: {password: eA==}'", expect: [{object: secret/login, namespace: shop, sameAs: login, within: 1ms}]"#
        => Fails("data.password is \"hash:"),

    logs_are_unknown_without_containers: "expect: [{logs: deployment/web, namespace: shop, lacks: panic}]"
        => Unknown("no container runs on the local provider"),
    http_is_unknown_without_containers: "expect: [{http: service/web, namespace: shop, status: 200}]"
        => Unknown("no container runs on the local provider"),
}
