//! Checks on plain objects. tests/local/checks has those that need an API server.

use super::fixture::check;
use super::{CheckError, Judge};
use crate::kube::fixture::snapshot;
use crate::record::{Truth, Verdict};
use Outcome::*;

const OBJECTS: &str = r#"
namespace/default: {}
namespace/shop: {}
node/control-plane: {metadata: {labels: {example.org/rack: "1", example.org/boss: "yes"}}}
node/worker: {metadata: {labels: {example.org/rack: "1"}}}
crd/clusters.a.example.org: {spec: {versions: [{name: v1, subresources: {status: {}}}]}}
crd/clusters.b.example.org: {}
configmap/default/plain: {data: {size: 1Gi}}
configmap/shop/a: {metadata: {labels: {tier: web}}, data: {colour: red, size: "1"}}
configmap/shop/b: {metadata: {labels: {tier: web}}, data: {colour: blue, size: "1"}}
secret/shop/login: {data: {password: Y29ycmVjdC1ob3JzZQ==}}
service/shop/web: {spec: {ports: [{name: a, port: 80}, {name: b, port: 81}]}}
pod/default/web: {spec: {nodeName: worker, containers: [{name: c, args: [a, b]}]}}
pod/shop/nowhere:
  status: {phase: Pending, conditions: [{type: PodScheduled, status: "False", reason: Unschedulable}]}
deployment/shop/web:
  spec: {replicas: 2}
  status:
    observedGeneration: 1
    replicas: 2
    updatedReplicas: 2
    readyReplicas: 2
    availableReplicas: 2
    conditions:
      - {type: Available, status: "True", reason: MinimumReplicasAvailable}
      - {type: Progressing, status: "True", reason: NewReplicaSetAvailable}
cluster.a.example.org/shop/new: {spec: {}}
cluster.a.example.org/shop/seen: {status: {observedGeneration: 1}}
cluster.a.example.org/shop/starting: {status: {phase: Provisioning}}
cluster.a.example.org/shop/unsynced: {status: {conditions: [{type: Synced, status: "False"}]}}
cluster.b.example.org/default/silent: {spec: {}}
cluster.b.example.org/default/sound: {status: {conditions: [{type: Available, status: "True"}]}}
cluster.b.example.org/default/unavailable: {status: {conditions: [{type: Available, status: "False"}]}}
cluster.b.example.org/default/failed: {status: {phase: Failed}}
cluster.b.example.org/default/stale:
  status: {observedGeneration: 0, conditions: [{type: Ready, status: "True"}]}
"#;

/// How a check must end, and words that it must have seen.
enum Outcome {
    Passes(&'static str),
    Fails(&'static str),
    /// It fails without waiting for its `within`.
    IsInvalid(&'static str),
}

#[track_caller]
fn assert_outcome(text: &str, outcome: Outcome) {
    let judge = Judge {
        check: &check(text),
        saved: None,
        package_crds: &[],
        namespaces: &["later".into()],
    };
    let result = judge.judge(&snapshot(OBJECTS));
    let is_invalid = matches!(result, Err(CheckError::Invalid(_)));
    let Verdict { truth, seen } = result.unwrap_or_else(Verdict::from);
    let (wanted, words) = match outcome {
        Passes(words) => ((Truth::True, false), words),
        Fails(words) => ((Truth::False, false), words),
        IsInvalid(words) => ((Truth::False, true), words),
    };
    assert_eq!((truth, is_invalid), wanted, "{seen}");
    assert!(seen.contains(words), "{seen}");
}

macro_rules! cases {
    ($($name:ident: $check:expr => $outcome:expr,)*) => {
        $(
            #[test]
            fn $name() {
                assert_outcome($check, $outcome);
            }
        )*
    };
}

cases! {
    an_object_in_another_namespace_does_not_exist: "{object: configmap/a, namespace: default}"
        => Fails("it does not exist"),
    a_star_means_any_namespace: "{object: configmap/a, namespace: '*'}"
        => Passes("configmap/shop/a"),
    absent_passes: "{object: configmap/none, namespace: shop, absent: true}"
        => Passes("it does not exist"),
    absent_fails: "{object: configmap/a, namespace: shop, absent: true}"
        => Fails("configmap/shop/a exists"),
    an_unknown_kind_is_not_absent: "{object: confgmap/a, namespace: shop, absent: true}"
        => Fails("never served a kind called confgmap"),
    an_unknown_kind_does_not_count_as_none: "{objects: pods.example.org, namespace: shop, count: 0}"
        => Fails("never served a kind called pods.example.org"),

    an_ambiguous_kind_is_not_absent: "{object: cluster/sound, namespace: default, absent: true}"
        => Fails("fits cluster.a.example.org and cluster.b.example.org"),
    an_ambiguous_kind_does_not_count_as_none: "{objects: clusters, namespace: default, count: 0}"
        => Fails("write one of those"),
    an_impossible_name_is_not_absent: "{object: cm/Plain, namespace: default, absent: true}"
        => IsInvalid("no ConfigMap can be named \"Plain\""),
    a_crd_without_its_group_is_not_absent: "{object: crd/clusters, absent: true}"
        => IsInvalid("no CustomResourceDefinition can be named"),
    a_role_may_have_any_name: "{object: 'clusterrole/Team:Lead', absent: true}"
        => Passes("it does not exist"),
    a_misspelt_namespace_is_not_empty: "{objects: pods, namespace: defualt, count: 0}"
        => Fails("never seen a namespace defualt; did you mean default?"),
    an_unseen_namespace_is_said_to_be_so: "{object: cm/plain, namespace: later, absent: true}"
        => Passes("it does not exist, and this walk has never seen a namespace later"),
    a_namespace_that_only_the_check_names_is_not_empty: "{objects: pods, namespace: shop-system, count: 0}"
        => Fails("never seen a namespace shop-system, and the scenario puts nothing in it"),
    nothing_is_absent_from_a_short_misspelt_namespace: "{object: cm/a, namespace: shp, absent: true}"
        => Fails("never seen a namespace shp"),
    a_cluster_scoped_kind_ignores_the_namespace: "{object: clusterrole/a, namespace: shp, absent: true}"
        => Passes("it does not exist"),

    has_takes_a_subset_and_null: "{object: cm/a, namespace: shop, has: {data: {colour: red, shape: null}}}"
        => Passes("data.colour \"red\""),
    has_lists_every_mismatch: "{object: cm/a, namespace: shop, has: {data: {colour: null, size: 1}}}"
        => Fails("data.colour is \"red\", not absent\ndata.size is \"1\", not 1"),
    has_takes_a_list_in_any_order: "{object: svc/web, namespace: shop, has: {spec: {ports: [{port: 81}, {port: 80}]}}}"
        => Passes("spec.ports"),
    has_does_not_match_one_item_twice: "{object: svc/web, namespace: shop, has: {spec: {ports: [{port: 80}, {name: a}]}}}"
        => Fails("spec.ports has no item for {\"name\":\"a\"}"),
    has_hides_the_values_of_a_secret: "{object: secret/login, namespace: shop, has: {data: {password: eA==}}}"
        => Fails("data.password is a hidden value"),
    has_says_that_order_does_not_count: "{object: pod/web, namespace: default, has: {spec: {containers: [{args: [b, a]}]}}}"
        => Passes("(list items in any order)"),
    has_takes_an_empty_list_at_its_word: "{object: pod/web, namespace: default, has: {spec: {containers: []}}}"
        => Fails("not []"),
    has_refuses_a_key_with_no_value: "{object: pod/web, namespace: default, has: {metadata: {labels: {app}}}}"
        => IsInvalid("`app` has no value in `has`"),
    has_refuses_a_node_label_with_no_value: "{nodeLabels: example.org/, has: {example.org/a}}"
        => IsInvalid("`example.org/a` has no value in `has`"),
    has_refuses_a_path: "{object: pod/web, namespace: default, has: {spec: {affinity: {nodeAffinity.x: null}}}}"
        => Fails("`nodeAffinity.x` is read as one key"),

    ready_fails: "{object: pod/nowhere, namespace: shop, ready: true}"
        => Fails("it is not ready"),
    not_ready_passes: "{object: pod/nowhere, namespace: shop, ready: false}"
        => Passes("is not ready"),
    not_ready_fails: "{object: deployment/web, namespace: shop, ready: false}"
        => Fails("it is ready"),
    available_is_ready: "{object: cluster.b.example.org/sound, namespace: default, ready: true}"
        => Passes("is ready"),
    unavailable_is_not_ready: "{object: cluster.b.example.org/unavailable, namespace: default, ready: true}"
        => Fails("Available is False"),
    failed_is_not_ready: "{object: cluster.b.example.org/failed, namespace: default, ready: true}"
        => Fails("its phase is Failed"),
    no_sign_of_readiness_is_said: "{object: cluster.b.example.org/silent, namespace: default, ready: true}"
        => Passes("it gives no sign of readiness"),
    an_unwritten_status_is_not_ready: "{object: cluster.a.example.org/new, namespace: shop, ready: true}"
        => Fails("nobody has written it yet"),
    an_unwritten_status_does_not_show_a_refusal: "{object: cluster.a.example.org/new, namespace: shop, ready: false}"
        => Fails("nobody has written it yet"),
    a_written_status_may_give_no_sign: "{object: cluster.a.example.org/seen, namespace: shop, ready: true}"
        => Passes("it gives no sign of readiness"),
    a_phase_on_the_way_is_not_ready: "{object: cluster.a.example.org/starting, namespace: shop, ready: true}"
        => Fails("its phase is Provisioning"),
    another_false_condition_is_not_ready: "{object: cluster.a.example.org/unsynced, namespace: shop, ready: true}"
        => Fails("Synced is False"),

    a_condition_fails_by_status: "{object: pod/nowhere, namespace: shop, condition: PodScheduled}"
        => Fails("its condition PodScheduled is False, with reason Unschedulable"),
    a_condition_fails_by_reason: "{object: deploy/web, namespace: shop, condition: {type: Available, reason: Luck}}"
        => Fails("is True, with reason MinimumReplicasAvailable"),
    a_missing_condition_is_not_false: "{object: deploy/web, namespace: shop, condition: Degraded=False}"
        => Fails("it has no condition Degraded"),
    a_condition_of_an_older_generation_does_not_count: "{object: cluster.b.example.org/stale, namespace: default, condition: Ready}"
        => Fails("is for an older generation"),

    cel_passes: "{object: deploy/web, namespace: shop, cel: 'self.status.readyReplicas + 1 == 3 && !has(self.spec.paused)'}"
        => Passes("satisfies"),
    cel_fails: "{object: deploy/web, namespace: shop, cel: self.spec.replicas > 2}"
        => Fails("self.spec.replicas > 2 is false"),
    cel_fails_on_a_missing_field: "{object: deploy/web, namespace: shop, cel: self.spec.replica != 5}"
        => Fails("fails: No such key: replica"),
    cel_must_be_true_or_false: "{object: deploy/web, namespace: shop, cel: self.spec.replicas}"
        => Fails("is not true or false"),
    cel_has_kubernetes_functions: r#"{object: cm/plain, namespace: default, cel: "quantity(self.data.size) == quantity('1024mi'.replace('m', 'M'))"}"#
        => Passes("satisfies"),

    count_fails: "{objects: cm, namespace: shop, selector: 'tier in (web, db)', count: '< 2'}"
        => Fails("found 2: a and b"),
    every_one_names_the_odd_one: "{objects: cm, namespace: shop, selector: tier=web, has: {data: {colour: red}}}"
        => Fails("configmap/shop/b: data.colour is \"blue\", not \"red\""),
    every_one_of_nothing_fails: "{objects: pods, namespace: shop, selector: app=wbe, ready: true}"
        => Fails("found none, and a check on every one needs at least one"),

    node_labels_pass: "{nodeLabels: example.org/, count: '>= 1', has: {example.org/rack: '1', example.org/row: null}}"
        => Passes("has 2 such labels"),
    node_labels_are_counted_on_each_node: "{nodeLabels: example.org/, count: 2}"
        => Fails("worker has 1 such label: example.org/rack"),
    node_labels_are_matched_on_each_node: "{nodeLabels: example.org/, has: {example.org/boss: 'yes'}}"
        => Fails("worker, example.org/boss is absent, not \"yes\""),
    node_labels_take_a_selector: "{nodeLabels: example.org/, selector: example.org/boss, count: 2}"
        => Passes("control-plane has 2"),
    node_labels_of_no_node_fail: "{nodeLabels: example.org/, selector: gpu=true, count: 0}"
        => Fails("no node matches the selector"),
}
