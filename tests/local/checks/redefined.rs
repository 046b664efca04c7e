//! Checks on a kind whose CRD changes. The server ends that kind's watches a second later, and
//! until then sends them objects that are cut to the old schema.

use crate::support::LOCAL;
use crate::support::step_cases::{Case, assert_outcome, cases};

/// `define PROPERTIES` sets the schema of a widget's `spec`, and `paint` sets a field that it may gain.
/// `redefine NAME` changes the CRD, and then something else, so that an old watch cannot be resumed.
/// It starts such a watch first, and `outlast` returns when the server has ended that.
const PREAMBLE: &str = r#"
steps:
  - name: Prepare
    run: |
      cat > define <<'END'
      kubectl apply --server-side -f - <<CRD
      apiVersion: apiextensions.k8s.io/v1
      kind: CustomResourceDefinition
      metadata: {name: widgets.example.org}
      spec:
        group: example.org
        scope: Cluster
        names: {kind: Widget, plural: widgets}
        versions:
          - name: v1
            served: true
            storage: true
            schema: {openAPIV3Schema: {type: object, properties: {spec: {type: object, properties: {$1}}}}}
      CRD
      END
      cat > paint <<'END'
      until kubectl patch widget/one --type merge -p '{"spec": {"colour": "blue"}}' -o json | grep blue; do :; done
      END
      cat > redefine <<'END'
      rm -f seen ended
      setsid -f sh -c 'kubectl get --raw /apis/example.org/v1/widgets?watch=true > seen && touch ended' >/dev/null 2>&1
      until [ -s seen ]; do sleep 0.05; done
      sh define "$1: {type: string}" && kubectl create configmap $1 && kubectl get widgets
      END
      echo 'until [ -e ended ]; do sleep 0.05; done' > outlast
      sh define ''
      until echo '{apiVersion: example.org/v1, kind: Widget, metadata: {name: one}, spec: {}}' | kubectl apply -f -; do :; done
"#;

cases! {
    LOCAL, PREAMBLE, [inventories(), blips()],

    a_new_field_that_is_set_at_once_is_seen: r#"run: "sh define 'colour: {type: string}'; sh paint",
        expect: [{object: widget/one, has: {spec: {colour: blue}}, within: 20s}]"#
        => Passes("spec.colour \"blue\""),
    a_new_default_is_seen: r#"run: "sh define 'size: {type: integer, default: 3}'",
        expect: [{object: widget/one, has: {spec: {size: 3}}, within: 20s}]"#
        => Passes("spec.size 3"),
}

fn inventories() -> Vec<Case> {
    let mut cases = Vec::new();
    for step in (0..4).map(|round| format!("inventory{round}")) {
        let redefines = format!("run: sh redefine {step}, expect: [changes: {{changed: [crd/*]}}]");
        cases.push((step.clone(), redefines));
        let looks = (0..20).map(|look| format!("{step}-look{look}"));
        cases.extend(looks.map(|name| (name, "expect: [changes: none]".to_owned())));
        let outlasts = "run: sh outlast, timeout: 1m, expect: [changes: none]";
        cases.push((format!("{step}-last"), outlasts.to_owned()));
    }
    cases
}

#[test]
fn the_inventory_is_known_in_each_step_that_follows() {
    for (step, _) in inventories() {
        WALKED.assert_step(&step, "passed", "");
    }
}

/// Only every second round has a blip.
fn blips() -> Vec<Case> {
    let blip = "kubectl label widget/one blip=1; kubectl label widget/one blip-";
    let check = "objects: widgets, selector: blip, count: 0, throughout: true";
    let case = |round: usize| {
        let (step, blip) = (format!("round{round}"), ["true", blip][round % 2]);
        let run = format!("sh redefine {step}; {blip}; sh outlast; sleep 0.5");
        let case = format!("run: {run}, timeout: 1m, expect: [{{{check}}}]");
        (step, case)
    };
    (0..8).map(case).collect()
}

#[test]
fn throughout_outlasts_the_old_watch_and_still_sees_a_blip() {
    for (first, outcome) in [(0, Passes("found none")), (1, Fails("by kubectl-label"))] {
        let steps = (first..8).step_by(2).map(|round| format!("round{round}"));
        let is_unknown = |step: &String| WALKED.fields_in(step, "check", "truth") == ["unknown"];
        let (unknown, decided): (Vec<_>, Vec<_>) = steps.partition(is_unknown);
        assert!(!decided.is_empty(), "{}", WALKED.printed);
        for step in decided {
            assert_outcome(&WALKED, &step, &outcome);
        }
        // A machine too busy to list again within that second says so, and gives no wrong verdict.
        for step in unknown {
            assert_outcome(&WALKED, &step, &Unknown("so changes may have been missed"));
        }
    }
}
