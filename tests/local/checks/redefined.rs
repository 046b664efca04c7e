//! Checks on a kind whose CRD changes. The server ends that kind's watches a second later, and
//! until then sends them objects that are cut to the old schema.

use crate::support::LOCAL;
use crate::support::step_cases::{Case, assert_outcome, cases};

/// `define PROPERTIES` sets the schema of a widget's `spec`, and `paint` sets a field that it may gain.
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

/// Changes the CRD, and then something else, so that the old watch cannot be resumed.
fn redefine(step: &str) -> String {
    format!(
        "sh define '{step}: {{type: string}}'; kubectl create configmap {step}; kubectl get widgets"
    )
}

fn inventories() -> Vec<Case> {
    let mut cases = Vec::new();
    for step in (0..4).map(|round| format!("inventory{round}")) {
        let (run, check) = (redefine(&step), "changes: {changed: [crd/*]}");
        cases.push((step.clone(), format!("run: \"{run}\", expect: [{check}]")));
        let looks = (0..20).map(|look| format!("{step}-look{look}"));
        cases.extend(looks.map(|name| (name, "expect: [changes: none]".to_owned())));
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
        let step = format!("round{round}");
        let run = format!("{}; {}; sleep 1.5", redefine(&step), [":", blip][round % 2]);
        (step, format!("run: \"{run}\", expect: [{{{check}}}]"))
    };
    (0..8).map(case).collect()
}

#[test]
fn throughout_outlasts_the_old_watch_and_still_sees_a_blip() {
    // A machine too busy to list again within that second gets `unknown`, but never a wrong verdict.
    let is_decided = |round: &usize| {
        WALKED.events_in(&format!("round{round}"), "check")[0]["truth"] != "unknown"
    };
    for (first, outcome) in [(0, Passes("found none")), (1, Fails("by kubectl-label"))] {
        let decided: Vec<usize> = (first..8).step_by(2).filter(is_decided).collect();
        assert!(!decided.is_empty(), "{}", WALKED.printed);
        for round in decided {
            assert_outcome(&WALKED, &format!("round{round}"), &outcome);
        }
    }
}
