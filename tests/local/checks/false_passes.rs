//! Checks that could pass, or fail, for the wrong reason. Each case starts where the last ended.

use crate::support::LOCAL;
use crate::support::step_cases::cases;

const PREAMBLE: &str = r#"
steps:
  - name: Prepare
    run: |
      kubectl create namespace gone
      kubectl create configmap plain --from-literal size=1Gi
      kubectl create -f - <<END
      {apiVersion: v1, kind: Pod, metadata: {name: web}, spec: {hostNetwork: false, containers: [
        {name: c, image: busybox, args: [a, b], env: [{name: EMPTY, value: ""}], resources: {limits: {memory: 1024Mi, cpu: 0.5}}}]}}
      END
      kubectl create service clusterip web --tcp 80
      kubectl delete namespace gone
"#;

cases! {
    LOCAL, PREAMBLE,

    has_takes_an_object_as_it_was_written: "expect: [{object: pod/web, namespace: default, within: 1ms, has: {spec: {hostNetwork: false,
        initContainers: [], containers: [{env: [{name: EMPTY, value: ''}], resources: {limits: {memory: 1024Mi, cpu: 0.5}}}]}}}]"
        => Passes("pod/default/web has"),

    a_deleted_namespace_was_seen: "expect: [{objects: pods, namespace: gone, count: '>= 1', within: 1ms}]"
        => Fails("found none"),
    a_category_stands_for_its_kinds: "expect: [{objects: all, namespace: default, count: 3, holds: 100ms}]"
        => Passes("found 3: web, kubernetes and web"),
    a_hold_lasts_to_the_end_of_its_action: "run: kubectl create cm brief; sleep 0.5; kubectl delete cm brief,
        expect: [{object: cm/brief, namespace: default, holds: 100ms}]"
        => Fails("when configmap/default/brief was deleted"),

    a_patch_to_the_default_account_is_a_change: "run: \"kubectl patch sa default -p 'imagePullSecrets: [{name: a}]'\", expect: [changes: none]"
        => Fails("serviceaccount/default/default was changed at imagePullSecrets"),
    a_patch_is_a_change_only_once: "run: 'true', expect: [changes: none, changes: {unchanged: [serviceaccount/default/default]}]"
        => Passes("nothing changed"),
    a_users_lease_is_a_change: "apply: {manifest: '{apiVersion: coordination.k8s.io/v1, kind: Lease, metadata: {name: kube-scheduler}}'}, expect: [changes: none]"
        => Fails("lease/default/kube-scheduler was created"),
    a_patch_to_a_lease_is_a_change: "run: \"kubectl patch lease kube-scheduler -p 'spec: {holderIdentity: me}'\", expect: [changes: none]"
        => Fails("lease/default/kube-scheduler was changed at spec"),
    a_users_endpoints_are_a_change: "run: \"echo '{apiVersion: v1, kind: Endpoints, metadata: {name: a}}' | kubectl create -f -\", expect: [changes: none]"
        => Fails("endpoints/default/a was created"),
    a_controllers_endpoints_are_a_change: "run: \"echo '{apiVersion: v1, kind: Endpoints, metadata: {name: b, labels: {a: b}}}' | kubectl create --field-manager kube-vip -f -\",
        expect: [changes: none]"
        => Fails("endpoints/default/b was created"),
    a_services_endpoints_are_noise: "apply: {manifest: '{apiVersion: v1, kind: Service, metadata: {name: c}, spec: {selector: {a: b}, ports: [{port: 80}]}}'},
        expect: [changes: {created: [service/default/c]}]"
        => Passes("1 created, 0 changed"),
    what_was_made_anew_was_removed: "run: kubectl get cm plain -o yaml | kubectl replace --force -f -, expect: [changes: {removed: []}]"
        => Fails("configmap/default/plain was removed, and created again"),
    a_finding_is_not_absent_for_an_impossible_id: "run: kubectl delete svc c, expect: [{finding: stuck-deletion, subjects: [servise/default/c], absent: true}]"
        => Fails("no ID can match servise/default/c: this cluster has never served a kind called servise"),

    within_waits_for_a_change: "run: setsid -f sh -c 'sleep 2; kubectl create cm late' >/dev/null 2>&1,
        expect: [{changes: {created: [configmap/default/late]}, within: 2m}]"
        => Passes("1 created"),
    within_waits_for_a_leftover_to_go: "run: setsid -f sh -c 'sleep 2; kubectl delete cm late' >/dev/null 2>&1,
        expect: [{leftovers: {allow: [crd/*, cluster.*, endpoints/*, lease/*, '*/web', '*/plain']}, within: 2m}]"
        => Passes("there remains only"),
    within_runs_out_on_a_change: "run: 'true', expect: [{changes: {created: [configmap/*]}, within: 300ms}]"
        => Fails("the step created nothing"),

    a_dead_apiservice_is_not_ready: "apply: {manifest: '{apiVersion: apiregistration.k8s.io/v1, kind: APIService, metadata: {name: v1.dead.example.org},
          spec: {group: dead.example.org, version: v1, groupPriorityMinimum: 1, versionPriority: 1, service: {namespace: default, name: gone}}}'},
        expect: [{object: apiservice/v1.dead.example.org, condition: Available=False}, {object: apiservice/v1.dead.example.org, ready: true, within: 1ms}]"
        => Fails("it is not ready: Available is False"),
}

#[test]
fn a_namespace_that_was_deleted_is_not_called_unseen() {
    let check = WALKED.events_in("a_deleted_namespace_was_seen", "check")[0];
    assert_eq!(check["seen"], "found none");
}
