//! `within`, `holds` and `throughout`.

use crate::support::step_cases::{Case, assert_outcome, cases};
use crate::support::{LOCAL, Project, in_repository};

/// `flip A B` writes each value in turn, with one kubectl command.
const PREAMBLE: &str = r#"
steps:
  - name: Prepare
    run: |
      cat > flip <<'END'
      for state; do
        printf -- '---\n{apiVersion: v1, kind: ConfigMap, metadata: {name: lamp}, data: {state: %s}}\n' "$state"
      done | kubectl apply --server-side --field-manager flipper -f -
      END
      sh flip lit
"#;

cases! {
    LOCAL, PREAMBLE, [flips()],

    holds_passes: "run: kubectl label cm/lamp a=1, expect: [{object: cm/lamp, namespace: default, has: {data: {state: lit}}, holds: 500ms}]"
        => Passes("data.state \"lit\""),
    holds_needs_no_action: "expect: [{objects: cm, namespace: default, selector: a=1, count: 1, holds: 200ms}]"
        => Passes("found 1"),
    holds_starts_when_it_first_is_true: "run: sh flip dim dark, expect: [{object: cm/lamp, namespace: default, has: {data: {state: dark}}, holds: 200ms}]"
        => Passes("data.state \"dark\""),
    holds_fails_if_never_true: "expect: [{object: cm/lamp, namespace: default, has: {data: {state: lit}}, holds: 1h, within: 100ms}]"
        => Fails("data.state is \"dark\", not \"lit\""),
    throughout_passes: "run: sh flip lit dim, expect: [{object: cm/lamp, namespace: default, cel: self.data.state != 'broken', throughout: true}]"
        => Passes("satisfies"),
    throughout_sees_a_blip: "run: sh flip dark dim, expect: [{object: cm/lamp, namespace: default, has: {data: {state: dim}}, throughout: true}]"
        => Fails("when configmap/default/lamp was changed by flipper: data.state is \"dark\", not \"dim\""),
    throughout_must_be_true_at_the_start: "run: sh flip lit, expect: [{object: cm/lamp, namespace: default, has: {data: {state: lit}}, throughout: true}]"
        => Fails("it was not true when the action began: data.state is \"dim\""),
    command_is_tried_until_it_succeeds: "expect: [{command: 'echo x >> tries; test $(wc -l < tries) = 3; echo third', contains: third}]"
        => Passes("third"),
    command_fails_with_its_output: "expect: [{command: 'echo no such table >&2; kubectl get cm none', within: 0s}]"
        => Fails("exit 1: no such table\nError from server (NotFound)"),
    command_holds: "expect: [{command: 'true', holds: 300ms}]"
        => Passes("no gap in"),
    command_does_not_hold: "expect: [{command: 'echo x >> held; test $(wc -l < held) != 3', holds: 1h}]"
        => Fails("1 gap in"),
    command_must_succeed_as_the_action_begins: "run: touch made, expect: [{command: test -e made, throughout: true}]"
        => Fails("it was not true when the action began: exit 1"),
    command_finds_a_gap: "run: 'touch down; while [ -e down ]; do sleep 0.05; done', expect: [{command: '! rm down', throughout: true}]"
        => Fails("1 gap in"),
    max_gap_allows_one_and_reports_it: "run: 'touch down; while [ -e down ]; do sleep 0.05; done', expect: [{command: '! rm down', throughout: true, maxGap: 1h}]"
        => Passes(" s in): exit 1"),
    a_hang_is_a_gap: "run: 'touch hang; while [ -e hang ]; do sleep 0.05; done', expect: [{command: 'if rm hang; then sleep 7; fi', throughout: true, maxGap: 1s}]"
        => Fails("it hung, and answered only after"),
    a_hang_that_never_ends_breaks_a_hold: "expect: [{command: 'mkdir once || sleep 3600', holds: 1h, within: 1h}]"
        => Fails("it hung, and had not answered after"),
    a_probe_that_is_always_slow_has_no_gap: "run: 'true', expect: [{command: sleep 1.5, throughout: true}]"
        => Passes("no gap in"),
    holds_sees_a_delete: "run: kubectl delete cm/lamp; sh flip lit, expect: [{object: cm/lamp, namespace: default, holds: 1h}]"
        => Fails("was deleted (the server does not tell by whom)"),
    holds_sees_a_short_life: "run: kubectl create cm moth --from-literal a=1 --field-manager night; kubectl delete cm moth, expect: [{object: cm/moth, namespace: default, absent: true, holds: 1h}]"
        => Fails("when configmap/default/moth was created by night"),

    // The Deployment's controller makes these changes, some seconds after the action.
    within_waits: "apply: {manifest: '{apiVersion: apps/v1, kind: Deployment, metadata: {name: slow}, spec: {minReadySeconds: 2, selector: {matchLabels: {app: slow}},
          template: {metadata: {labels: {app: slow}}, spec: {containers: [{name: c, image: busybox}]}}}}'},
        expect: [{object: deploy/slow, namespace: default, has: {status: {availableReplicas: 1}}, within: 2m}]"
        => Passes("status.availableReplicas 1"),
    holds_sees_what_follows_the_action: "run: kubectl scale deploy/slow --replicas 2, expect: [{object: deploy/slow, namespace: default, has: {status: {availableReplicas: 1}}, holds: 1h}]"
        => Fails("changed by kube-controller-manager: status.availableReplicas is 2, not 1"),
    within_runs_out: "expect: [{object: deploy/slow, namespace: default, has: {status: {availableReplicas: 3}}, within: 300ms}]"
        => Fails("status.availableReplicas is 2, not 3"),
}

/// In turn: a state that is lost for a moment, and one that is reached for a moment.
fn rounds() -> impl Iterator<Item = (usize, (&'static str, &'static str))> {
    let states = [
        ("lit", "is \"dark\", not \"lit\""),
        ("dark", "is \"lit\", not \"dark\""),
    ];
    states.into_iter().cycle().take(50).enumerate()
}

fn flips() -> Vec<Case> {
    let flip = |(round, (state, _))| {
        let check = format!(
            "object: cm/lamp, namespace: default, has: {{data: {{state: {state}}}}}, holds: 1m"
        );
        (
            format!("round{round}"),
            format!("run: sh flip dark lit, expect: [{{{check}}}]"),
        )
    };
    rounds().map(flip).collect()
}

#[test]
fn a_change_undone_at_once_fails_holds_50_times_out_of_50() {
    for (round, (_, seen)) in rounds() {
        let step = format!("round{round}");
        assert_outcome(&WALKED, &step, &Fails(seen));
        for words in [
            "it stopped being true at ",
            "Z, after ",
            "lamp was changed by flipper",
        ] {
            WALKED.assert_step(&step, "failed", words);
        }
    }
}

#[test]
fn an_undone_cordon_fails_with_when_and_by_whom() {
    let project = Project::new();
    let mut run = project.kindwalk("run --provider local --set undoCordon=true --set hold=5m");
    project
        .run(run.arg(in_repository("scenarios/cases/undone-cordon.yaml")))
        .assert_ended(1, "failed")
        .assert_report_says("it stopped being true at ")
        .assert_report_says("was changed by node-keeper: spec.unschedulable is absent, not true");
}
