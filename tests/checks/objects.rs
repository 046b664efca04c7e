//! `object`, `objects` and `nodeLabels`, with their matchers.

const PREAMBLE: &str = r#"
cluster: {workers: 1}
steps:
  - name: Prepare
    run: |
      kubectl create namespace shop
      kubectl apply --namespace shop -f - <<'END'
      {apiVersion: v1, kind: List, items: [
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
    crate::walk::LOCAL, PREAMBLE,

    an_object_exists: "expect: [{object: configmap/a, namespace: shop}]"
        => Passes("configmap/shop/a exists"),
    an_object_in_another_namespace_does_not: "expect: [{object: configmap/a, namespace: default, within: 1ms}]"
        => Fails("it does not exist"),
    a_star_means_any_namespace: "expect: [{object: configmap/a, namespace: '*'}]"
        => Passes("configmap/shop/a"),
    a_kind_is_written_as_kubectl_takes_it: "expect: [
        {object: deploy/web, namespace: shop}, {object: Deployment/web, namespace: shop},
        {object: deployments.v1.apps/web, namespace: shop}, {object: deployments.apps/web, namespace: shop}]"
        => Passes("deployment/shop/web"),
    a_missing_namespace_fails_at_once: "expect: [{object: configmap/none, absent: true, within: 1h}]"
        => Fails("ConfigMap is a namespaced kind; add `namespace`"),
    a_missing_namespace_fails_a_count: "expect: [{objects: jobs, count: 0, within: 1h}]"
        => Fails("Job is a namespaced kind"),
    a_missing_namespace_fails_a_hold_at_once: "expect: [{objects: jobs, count: 0, holds: 1h, within: 1h}]"
        => Fails("Job is a namespaced kind"),

    absent_passes: "expect: [{object: configmap/none, namespace: shop, absent: true}]"
        => Passes("it does not exist"),
    absent_fails: "expect: [{object: configmap/a, namespace: shop, absent: true, within: 1ms}]"
        => Fails("configmap/shop/a exists"),
    an_unknown_kind_is_not_absent: "expect: [{object: confgmap/a, namespace: shop, absent: true, within: 1ms}]"
        => Fails("never served a kind called confgmap"),
    an_unknown_kind_does_not_count_as_none: "expect: [{objects: pods.example.org, namespace: shop, count: 0, within: 1ms}]"
        => Fails("never served a kind called pods.example.org"),

    has_takes_a_subset_and_null: "expect: [{object: cm/a, namespace: shop, has: {data: {colour: red, shape: null}}}]"
        => Passes("data.colour \"red\""),
    has_lists_every_mismatch: "expect: [{object: cm/a, namespace: shop, has: {data: {colour: null, size: 1}}, within: 1ms}]"
        => Fails("data.colour is \"red\", not absent\ndata.size is \"1\", not 1"),
    has_takes_a_list_in_any_order: "expect: [{object: svc/web, namespace: shop, has: {spec: {ports: [{port: 81}, {port: 80}]}}}]"
        => Passes("spec.ports"),
    has_does_not_match_one_item_twice: "expect: [{object: svc/web, namespace: shop, has: {spec: {ports: [{port: 80}, {name: a}]}}, within: 1ms}]"
        => Fails("spec.ports has no item for {\"name\":\"a\"}"),
    has_hides_the_values_of_a_secret: "expect: [{object: secret/login, namespace: shop, has: {data: {password: eA==}}, within: 1ms}]"
        => Fails("data.password is a hidden value"),

    ready_passes: "expect: [{object: deployment/web, namespace: shop, ready: true}]"
        => Passes("is ready"),
    ready_fails: "expect: [{object: pod/nowhere, namespace: shop, ready: true, within: 1ms}]"
        => Fails("it is not ready"),
    not_ready_passes: "expect: [{object: pod/nowhere, namespace: shop, ready: false}]"
        => Passes("is not ready"),
    not_ready_fails: "expect: [{object: deployment/web, namespace: shop, ready: false, within: 1ms}]"
        => Fails("it is ready"),

    a_condition_passes: "expect: [{object: pod/nowhere, namespace: shop, condition: {type: PodScheduled, status: 'False', reason: Unschedulable}}]"
        => Passes("PodScheduled=False with reason Unschedulable"),
    a_condition_fails_by_status: "expect: [{object: pod/nowhere, namespace: shop, condition: PodScheduled, within: 1ms}]"
        => Fails("its condition PodScheduled is False, with reason Unschedulable"),
    a_condition_fails_by_reason: "expect: [{object: deploy/web, namespace: shop, condition: {type: Available, reason: Luck}, within: 1ms}]"
        => Fails("is True, with reason MinimumReplicasAvailable"),
    a_missing_condition_is_not_false: "expect: [{object: deploy/web, namespace: shop, condition: Degraded=False, within: 1ms}]"
        => Fails("it has no condition Degraded"),

    cel_passes: "expect: [{object: deploy/web, namespace: shop, cel: 'self.status.readyReplicas + 1 == 3 && !has(self.spec.paused)'}]"
        => Passes("satisfies"),
    cel_fails: "expect: [{object: deploy/web, namespace: shop, cel: self.spec.replicas > 2, within: 1ms}]"
        => Fails("self.spec.replicas > 2 is false"),
    cel_fails_on_a_missing_field: "expect: [{object: deploy/web, namespace: shop, cel: self.spec.replica != 5, within: 1ms}]"
        => Fails("fails: No such key: replica"),
    cel_must_be_true_or_false: "expect: [{object: deploy/web, namespace: shop, cel: self.spec.replicas, within: 1ms}]"
        => Fails("is not true or false"),

    count_passes: "expect: [{objects: pods, namespace: '*', selector: app=web, count: '>= 2'}, {objects: cm, namespace: shop, selector: tier, count: 2}]"
        => Passes("found 2: a and b"),
    count_fails: "expect: [{objects: cm, namespace: shop, selector: 'tier in (web, db)', count: '< 2', within: 1ms}]"
        => Fails("found 2: a and b"),
    every_one_passes: "expect: [
        {objects: cm, namespace: shop, selector: tier=web, has: {data: {size: '1'}}},
        {objects: pods, namespace: shop, selector: app=web, ready: true, condition: Ready, cel: self.spec.nodeName != ''}]"
        => Passes("found 2"),
    every_one_names_the_odd_one: "expect: [{objects: cm, namespace: shop, selector: tier=web, has: {data: {colour: red}}, within: 1ms}]"
        => Fails("configmap/shop/b: data.colour is \"blue\", not \"red\""),
    every_one_of_nothing_fails: "expect: [{objects: pods, namespace: shop, selector: app=wbe, ready: true, within: 1ms}]"
        => Fails("found none, and a check on every one needs at least one"),

    node_labels_pass: "expect: [{nodeLabels: example.org/, count: '>= 1', has: {example.org/rack: '1', example.org/row: null}}]"
        => Passes("has 2 such labels"),
    node_labels_are_counted_on_each_node: "expect: [{nodeLabels: example.org/, count: 2, within: 1ms}]"
        => Fails("worker has 1 such label: example.org/rack"),
    node_labels_are_matched_on_each_node: "expect: [{nodeLabels: example.org/, has: {example.org/boss: 'yes'}, within: 1ms}]"
        => Fails("worker, example.org/boss is absent, not \"yes\""),
    node_labels_take_a_selector: "expect: [{nodeLabels: example.org/, selector: example.org/boss, count: 2}]"
        => Passes("control-plane has 2"),
    node_labels_of_no_node_fail: "expect: [{nodeLabels: example.org/, selector: gpu=true, count: 0, within: 1ms}]"
        => Fails("no node matches the selector"),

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
