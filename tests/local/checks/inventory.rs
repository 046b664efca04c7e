//! `crds`, `output`, `changes`, `leftovers` and `finding`. Each case starts where the last ended.

use crate::support::LOCAL;
use crate::support::step_cases::cases;

const PREAMBLE: &str = concat!(
    "packages:\n  old: {chart: '",
    env!("CARGO_MANIFEST_DIR"),
    "/scenarios/packages/widgets/v1'}\n  new: {chart: '",
    env!("CARGO_MANIFEST_DIR"),
    "/scenarios/packages/widgets/v2'}",
    r#"
setup:
  - {name: Before the baseline, run: kubectl create configmap early}
steps:
  - {name: Prepare, expect: [{leftovers: none}]}
"#
);

cases! {
    LOCAL, PREAMBLE,

    output_passes: "run: 'echo one; echo two 22 >&2', expect: [{output: {contains: one, lacks: three, matches: '^two \\d+$'}}]"
        => Passes("one\ntwo 22"),
    output_contains_fails: "run: echo one, expect: [{output: {contains: [one, two]}}]"
        => Fails("no line contains \"two\"\nthe text ends: one"),
    output_lacks_fails: "run: echo an error here, expect: [{output: {lacks: error}}]"
        => Fails("\"error\" is in: an error here"),
    output_matches_fails: "run: echo none, expect: [{output: {matches: ^one}}]"
        => Fails("no line matches /^one/"),
    output_is_not_the_commands_text: "run: ': needle', expect: [{output: {contains: needle}}]"
        => Fails("the text is empty"),

    leftovers_start_from_the_baseline: "expect: [{leftovers: none}]"
        => Passes("nothing remains"),
    changes_created_passes: "run: kubectl create configmap mine --from-literal a=1 --field-manager me, expect: [{changes: {created: [configmap/*/mine], changed: [], removed: []}}]"
        => Passes("1 created, 0 changed, 0 removed"),
    leftovers_are_traced: "expect: [{leftovers: none}]"
        => Fails("configmap/default/mine remains, made by me in the step \"changes_created_passes\""),
    leftovers_allow_passes: "expect: [{leftovers: {allow: [configmap/*]}}]"
        => Passes("there remains only configmap/default/mine"),
    leftovers_allow_takes_whole_ids: "expect: [{leftovers: {allow: [configmap/default/min]}}]"
        => Fails("configmap/default/mine remains"),
    changes_none_overlooks_noise: "run: kubectl annotate cm/mine kubectl.kubernetes.io/last-applied-configuration=x, expect: [{changes: none}]"
        => Passes("nothing changed"),
    changes_none_fails: "run: kubectl label cm/mine a=1, expect: [{changes: none}]"
        => Fails("configmap/default/mine was changed at metadata.labels"),
    changes_changed_and_unchanged_pass: "run: kubectl label cm/mine b=1, expect: [{changes: {changed: ['*/mine'], unchanged: ['*/early']}}]"
        => Passes("0 created, 1 changed"),
    changes_unchanged_fails: "run: kubectl label cm/mine c=1, expect: [{changes: {unchanged: [configmap/*]}}]"
        => Fails("configmap/default/mine was changed"),
    changes_unchanged_needs_something: "run: 'true', expect: [{changes: {unchanged: ['*/erly']}}]"
        => Fails("nothing like */erly exists"),
    changes_changed_fails: "run: kubectl label cm/mine d=1, expect: [{changes: {changed: ['*/early']}}]"
        => Fails("nothing like */early was changed; the step changed configmap/default/mine"),
    changes_created_fails: "run: kubectl label cm/mine e=1, expect: [{changes: {created: ['*/mine']}}]"
        => Fails("nothing like */mine was created; the step created nothing"),
    changes_removed_fails: "run: kubectl label nodes --all example.org/a=1, expect: [{changes: {removed: [node-label/*]}}]"
        => Fails("nothing like node-label/* was removed"),
    leftovers_include_node_state: "expect: [{leftovers: {allow: [configmap/*]}}]"
        => Fails("node-label/example.org/a remains"),
    changes_removed_passes: "run: kubectl label nodes --all example.org/a-; kubectl delete cm/mine, expect: [{changes: {removed: [node-label/example.org/a, '*/mine']}}]"
        => Passes("2 removed"),
    a_namespace_is_one_change: "run: kubectl create namespace new, expect: [{changes: {created: [namespace/new]}}]"
        => Passes("1 created, 0 changed, 0 removed"),

    crds_pass: "install: old, expect: [{crds: [other.*, '*.example.org'], count: 1, match: old, generations: {widgets.example.org: 1}, save: crds}]"
        => Passes("found 1: widgets.example.org at 1"),
    crds_count_fails: "expect: [{crds: '*.example.org', count: 2, within: 1ms}]"
        => Fails("found 1: widgets.example.org"),
    crds_globs_match_whole_names: "expect: [{crds: '*.example', count: 0}]"
        => Passes("found none"),
    crds_generations_fail: "expect: [{crds: '*', generations: {widgets.example.org: 2}, within: 1ms}]"
        => Fails("widgets.example.org is at generation 1, not 2"),
    crds_match_needs_a_crd_that_fits: "expect: [{crds: '*.other.org', match: old, within: 1h}]"
        => Fails("the package old has no CRD that fits"),
    finding_absent_needs_a_step_that_could_raise_it: "expect: [{finding: crd-not-upgraded, absent: true}]"
        => Fails("no step so far could have raised it"),
    crds_same_as_passes: "upgrade: new, expect: [{crds: '*', sameAs: crds}]"
        => Passes("the same as crds"),
    crds_match_fails: "expect: [{crds: '*', match: new, within: 1ms}]"
        => Fails("properties.colour is absent in the cluster and {\"type\":\"string\"} in the package"),
    finding_passes: "expect: [{finding: crd-not-upgraded, subjects: [crd/widgets.*]}]"
        => Passes("it is open for crd/widgets.example.org"),
    finding_needs_each_subject: "expect: [{finding: crd-not-upgraded, subjects: [crd/widgets.*, crd/gadgets.*]}]"
        => Fails("it is open for crd/widgets.example.org"),
    finding_absent_fails: "expect: [{finding: crd-not-upgraded, absent: true}]"
        => Fails("it is open for crd/widgets.example.org"),
    finding_absent_needs_a_real_subject: "expect: [{finding: crd-not-upgraded, subjects: [crd/wigdets.*], absent: true}]"
        => Fails("nothing like crd/wigdets.* has been in the cluster"),
    finding_absent_takes_a_subject_that_is_gone: "expect: [{finding: crd-not-upgraded, subjects: ['*/mine'], absent: true}]"
        => Passes("it is open for crd/widgets.example.org"),
    a_custom_resource_is_found_by_kind: "apply: {manifest: '{apiVersion: example.org/v1, kind: Widget, metadata: {name: w}, spec: {size: 1}}'},
        expect: [{object: widget/w, namespace: default, has: {spec: {size: 1}}}]"
        => Passes("widget.example.org/default/w"),
    a_custom_resource_needs_a_namespace: "expect: [{object: widget/w, absent: true, within: 1h}]"
        => Fails("Widget is a namespaced kind; add `namespace`"),
    a_missing_namespace_fails_a_hold_at_once: "expect: [{objects: widgets, count: 0, holds: 1h, within: 1h}]"
        => Fails("Widget is a namespaced kind"),
    a_custom_resource_with_no_status_in_its_crd_is_ready: "expect: [{object: widget/w, namespace: default, ready: true}]"
        => Passes("it gives no sign of readiness"),
    a_watch_outlives_a_change_to_its_crd: "upgrade: {package: new, crds: apply}, expect: [
        {object: widget/w, namespace: default, throughout: true}, {object: widget/w, namespace: default, holds: 2s}]"
        => Passes("exists"),
    crds_same_as_fails: "expect: [{crds: '*', sameAs: crds, within: 1ms}]"
        => Fails("now and absent in crds"),
    finding_absent_passes_once_resolved: "expect: [{finding: crd-not-upgraded, absent: true}]"
        => Passes("it is not open"),
    finding_fails_once_resolved: "expect: [{finding: crd-not-upgraded}]"
        => Fails("it is not open"),
    a_kind_that_was_once_served_can_be_absent: "delete: {package: new, crds: delete}, expect: [{object: widget/w, namespace: default, absent: true}]"
        => Passes("it does not exist"),

    what_cannot_be_read_is_not_absent: "apply: {manifest: '{apiVersion: apiregistration.k8s.io/v1, kind: APIService, metadata: {name: v1.dead.example.org},
          spec: {group: dead.example.org, version: v1, groupPriorityMinimum: 1, versionPriority: 1, service: {namespace: default, name: gone}}}'},
        expect: [{object: apiservice/v1.dead.example.org, condition: Available=False}, {objects: things.dead.example.org, count: 0, within: 1ms}]"
        => Unknown("cannot tell whether the kind things.dead.example.org exists"),
    what_cannot_be_read_may_be_left_over: "expect: [{leftovers: {allow: [apiservice/*, namespace/new]}}]"
        => Unknown("dead.example.org cannot be read"),
    what_cannot_be_read_may_have_changed: "run: 'true', expect: [{changes: none}]"
        => Unknown("dead.example.org cannot be read"),
}
