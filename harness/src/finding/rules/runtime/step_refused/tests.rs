use super::*;
use crate::complaint::{Ended, Ending};
use crate::finding::Failure;
use crate::finding::fixture::{Package, Walk};
use crate::finding::rules::runtime::cannot_restart;
use crate::kube::HookPhase;

/// The message and the advice, when Helm prints `output` for an upgrade from `old` to `new`.
fn refused(mut walk: Walk, old: &str, new: &str, output: &str) -> (String, String) {
    walk.install(&Package::new(old)).end();
    let review = walk
        .step(Upgrade, &Package::new(new).key("v2"))
        .printing(output)
        .end();
    let finding = review.only(&RULE);
    (
        finding.message.replace("The upgrade failed: ", ""),
        finding.advice.clone(),
    )
}

#[test]
fn an_immutable_field_is_named_with_both_values() {
    let set = |n| {
        format!(
            "statefulset/default/db: {{spec: {{replicas: {n}, volumeClaimTemplates: [{{metadata: {{labels: {{chart: db-{n}}}}}}}]}}}}"
        )
    };
    let said = "statefulset/default/db has an immutable field that would change: spec.volumeClaimTemplates[0].metadata.labels.chart \
                is \"db-1\" in the cluster and \"db-2\" in the package.";
    // Newer versions of Kubernetes name the field, and quote its value.
    for error in [
        "spec: Forbidden: updates to statefulset spec for fields other than 'replicas' are forbidden",
        r#"spec.volumeClaimTemplates: Invalid value: [{"name":"data","labels":{"chart":"db-2"},"Spec":{"AccessModes":["ReadWriteOnce"]}}]: field is immutable"#,
        r#"[spec.volumeClaimTemplates: Invalid value: [{"name":"data"}]: field is immutable, spec.volumeClaimTemplates: Invalid value: null: field is immutable]"#,
    ] {
        let output = format!(
            r#"Error: UPGRADE FAILED: cannot patch "db" with kind StatefulSet: StatefulSet.apps "db" is invalid: {error}"#
        );
        assert_eq!(
            refused(Walk::new(), &set(1), &set(2), &output),
            (said.into(), STATEFULSET.advice.into())
        );
    }
}

#[test]
fn kubectl_words_it_otherwise_and_a_secrets_values_stay_out() {
    let secret = |value| format!("secret/default/key: {{data: {{k: {value}}}}}");
    let output = "The Secret \"key\" is invalid: \n* data: Forbidden: field is immutable when `immutable` is set";
    let (message, _) = refused(Walk::new(), &secret("YQ"), &secret("Yg"), output);
    assert_eq!(
        message,
        "secret/default/key has an immutable field that would change: data.k differs."
    );
}

#[test]
fn a_value_of_the_wrong_type_is_named_whichever_helm_says_it() {
    let why = "quantities must match the regular expression";
    for opening in [
        "1 error occurred:\n\t* ResourceQuota in version \"v1\" cannot be handled as a ResourceQuota",
        "unable to build kubernetes objects from release manifest: unable to decode \"\"",
        "failed to convert new object to proper version: unable to convert unstructured object to /v1, Kind=ResourceQuota",
    ] {
        let (message, _) = refused(Walk::new(), "{}", "{}", &format!("Error: {opening}: {why}"));
        assert_eq!(
            message,
            format!("an object does not fit the cluster's schema: {why}.")
        );
    }
}

#[test]
fn each_known_message_gives_its_cause() {
    let objects = "{deployment/default/web: {}, gear.example.org/default/one: {}}";
    for (output, words, case) in [
        (
            "Error: conflict occurred while applying object default/web apps/v1, Kind=Deployment: Apply failed with 2 conflicts: \
             conflicts with \"scaler\" using apps/v1:\n- .spec.replicas\n- .spec.paused",
            "the field manager helm sets spec.replicas and spec.paused of deployment/default/web, which the manager scaler has taken over.",
            &CONFLICT,
        ),
        (
            r#"Error: Deployment "web" in namespace "default" exists and cannot be imported into the current release: invalid"#,
            "deployment/default/web exists already, and no release owns it.",
            &OWNERSHIP,
        ),
        (
            r#"Error: resource mapping not found for name: "one" namespace: "" from "": no matches for kind "Gear" in version "example.org/v2""#,
            "gear.example.org/default/one has the kind Gear of example.org/v2, which the cluster does not serve. \
             That usually comes with example: give its chart or its CRDs with `--with SRC`.",
            &MISSING_KIND,
        ),
        (
            r#"level=WARN error="Deployment.apps \"web\" is invalid: spec.strategy.rollingUpdate: Forbidden"
Error: Deployment.apps "web" is invalid: spec.strategy.rollingUpdate: Forbidden: may not be specified when strategy `type` is 'Recreate'"#,
            "deployment/default/web is invalid at spec.strategy.rollingUpdate: Forbidden: may not be specified when strategy `type` is 'Recreate'.",
            &RECREATE,
        ),
        (
            r#"Error: CustomResourceDefinition.apiextensions.k8s.io "gears.example.org" is invalid: status.storedVersions[0]: Invalid value: "v1": missing"#,
            "crd/gears.example.org has v1 in status.storedVersions, and the definition being applied lacks that version.",
            &STORED_VERSION,
        ),
        (
            r#"Error: admission webhook "guard.example.org" denied the request: size is too small"#,
            "the webhook guard.example.org denied the request: size is too small.",
            &ADMISSION,
        ),
    ] {
        assert_eq!(
            refused(Walk::new(), objects, objects, output),
            (words.into(), case.advice.into())
        );
    }
}

#[test]
fn a_webhook_that_nothing_can_serve_is_not_the_packages_fault() {
    let output = r#"Error: failed calling webhook "guard.example.org": failed to call webhook: connection refused"#;
    assert_eq!(
        refused(Walk::simulated(), "{}", "{}", output).1,
        SIMULATED.advice
    );
    assert_eq!(refused(Walk::new(), "{}", "{}", output).1, ADMISSION.advice);
}

#[test]
fn a_webhook_that_refuses_its_own_pods_is_a_fault_on_any_provider() {
    let app = Package::new("
        statefulset/default/guard: {spec: {template: {metadata: {labels: {app: guard}}}}}
        service/default/guard: {spec: {selector: {app: guard}}}
        mutatingwebhookconfiguration/guard:
          webhooks: [{name: pods.example.org, clientConfig: {service: {namespace: default, name: guard}}}]");
    let output =
        r#"failed calling webhook "pods.example.org": failed to call webhook: no endpoints"#;
    let event = format!(
        "event/default/refused: {{reason: FailedCreate, message: '{output}',
          involvedObject: {{kind: StatefulSet, namespace: default, name: guard, uid: statefulset/default/guard}}}}"
    );
    let install = |app: &Package, pod: &str| {
        let written = format!("{event}\n{pod}");
        let mut walk = Walk::simulated();
        let install = walk.install(app).write("kube-controller-manager", &written);
        install.printing(output).end()
    };
    let advice = |app: &Package, pod: &str| install(app, pod).only(&RULE).advice.clone();
    let race = install(&app, "");
    race.assert_raises(&[cannot_restart::RULE.id]);
    assert_eq!(
        race.only(&cannot_restart::RULE).advice,
        cannot_restart::RACE.advice
    );
    let starting = "pod/default/first: {metadata: {labels: {app: guard}}}";
    assert_eq!(advice(&app, starting), SIMULATED.advice);
    let hooked = app.hook(HookPhase::PreInstall, "mutatingwebhookconfiguration/guard");
    assert_eq!(advice(&hooked, ""), ADMISSION.advice);
}

#[test]
fn a_timeout_is_explained_by_the_scheduler() {
    let pod = "pod/default/web: {status: {conditions: [{type: PodScheduled, reason: Unschedulable, message: '1 node(s) were unschedulable. no new claims to deallocate, preemption: no'}]}}";
    let review = Walk::new()
        .install(&Package::new(pod))
        .printing("Error: context deadline exceeded")
        .end();
    review.assert_finding(
        &RULE,
        &["pod/default/web"],
        "The install failed: pod/default/web cannot be scheduled: 1 node(s) were unschedulable.",
    );
}

#[test]
fn an_object_that_comes_back_is_named_with_its_maker_and_explains_what_is_left() {
    let (mut walk, app) = (Walk::new(), Package::new("clusterrole/viewer: {}"));
    walk.install(&app).end();
    let delete = walk
        .delete(&app)
        .write("aggregator", "clusterrole/viewer: {metadata: {uid: again}}");
    let review = delete.printing("Error: context deadline exceeded").end();
    review.assert_finding(
        &RULE,
        &["clusterrole/viewer"],
        "The delete failed: clusterrole/viewer was deleted, but aggregator made it again.",
    );
    review
        .assert_raises(&[RULE.id, "leftover-object"])
        .assert_explains(&[(2, 1)]);
}

#[test]
fn a_refusal_that_the_scenario_expects_raises_nothing() {
    Walk::new()
        .install(&Package::new("{}"))
        .refused()
        .end()
        .assert_near_miss(&RULE);
}

#[test]
fn a_long_error_is_quoted_with_its_cause() {
    let output = format!("Error: {}the disk is full", "cannot go on: ".repeat(100));
    let (message, _) = refused(Walk::new(), "{}", "{}", &output);
    assert!(
        message.starts_with("Error: cannot") && message.ends_with("the disk is full."),
        "{message}"
    );
    assert!(message.len() < 500);
}

#[test]
fn a_webhook_with_no_service_is_a_fault_on_any_provider() {
    let webhook = "validatingwebhookconfiguration/guard:
        {webhooks: [{name: guard.example.org, clientConfig: {service: {namespace: default, name: gone}}}]}";
    let output = r#"Error: failed calling webhook "guard.example.org": failed to call webhook: service not found"#;
    assert_eq!(
        refused(Walk::simulated(), webhook, webhook, output).1,
        ADMISSION.advice
    );
}

#[test]
fn the_advice_on_an_immutable_field_fits_the_kind() {
    let error = |kind: &&str| {
        format!("{kind} \"a\" is invalid: spec.selector: Invalid value: field is immutable\n")
    };
    for (kinds, case) in [
        (&["Deployment", "DaemonSet"][..], &SELECTOR),
        (&["StatefulSet"], &STATEFULSET),
        (&["Job"], &JOB),
        (&["PersistentVolumeClaim"], &CLAIM),
        (&["RoleBinding"], &IMMUTABLE),
        (&["Job", "StatefulSet"], &IMMUTABLE),
    ] {
        let output = String::from_iter(kinds.iter().map(error));
        assert_eq!(refused(Walk::new(), "{}", "{}", &output).1, case.advice);
    }
}

#[test]
fn a_charts_own_message_is_kept_whole() {
    let long =
        "Do not invent one. ".repeat(40) + "Mind that namespaces \"db\" not found is no excuse.";
    let own = format!("\nSETTINGS MISSING\n   {long}\n\n`tillId` is new: --set tillId=ID\n");
    // As `helm upgrade` ends it, and as `helm template` does.
    for end in ["\n", "\n\nUse --debug flag to render out invalid YAML\n"] {
        let output = format!(
            "Error: UPGRADE FAILED: execution error at (shop/templates/a.yaml:5:4): {own}{end}"
        );
        let review = Walk::new()
            .step(Upgrade, &Package::new("{}"))
            .printing(&output)
            .end();
        let finding = review.assert_finding(
            &RULE,
            &["release/default/app"],
            &format!(
                "The upgrade failed: the chart does not render: execution error at (shop/templates/a.yaml:5:4): SETTINGS MISSING \
                 {long} `tillId` is new: --set tillId=ID. Give what it asks for with `--set tillId=VALUE` or `--to-values FILE`."
            ),
        );
        assert_eq!(
            finding.evidence[1..],
            [
                "SETTINGS MISSING",
                &format!("   {long}"),
                "`tillId` is new: --set tillId=ID"
            ]
        );
    }
}

#[test]
fn an_audit_is_told_of_flags_and_a_scenario_of_keys() {
    for (output, flag, key) in [
        (
            r#"no matches for kind "Gear" in version "example.org/v1""#,
            "`--with SRC`",
            "`setup`",
        ),
        (
            r#"namespaces "db" not found"#,
            "`--namespace db`",
            "`namespace: db`",
        ),
        (
            "Error: execution error at (a): tillId is required",
            "`--set tillId=VALUE`",
            "`values`",
        ),
    ] {
        for is_audit in [true, false] {
            let mut walk = Walk::new();
            walk.is_audit = is_audit;
            let (message, advice) = refused(walk, "{}", "{}", output);
            let said = message + &advice;
            assert_eq!(
                (said.contains(flag), said.contains(key)),
                (is_audit, !is_audit),
                "{said}"
            );
        }
    }
}

#[test]
fn a_release_repeats_the_refusal_of_another_unless_that_names_an_object() {
    let denied = r#"Error: services "web" is forbidden: exceeded quota: none"#;
    let taken = r#"Error: Service "web" in namespace "a" exists and cannot be imported"#;
    for (output, causes) in [(denied, &[(2, 1)][..]), (taken, &[])] {
        let mut walk = Walk::new();
        let [_, second] = ["a", "b"].map(|name| {
            let app = Package::new(&format!("service/{name}/web: {{}}"));
            let app = app.key(name).release(name, name);
            walk.install(&app).printing(output).end()
        });
        second.assert_explains(causes);
    }
}

#[test]
fn the_commands_error_is_quoted_before_a_hooks_and_our_own_account_is_not_searched() {
    let message = |how, account: &str, output: &str| {
        let failure = Failure::new(Ending::new(how, account), output);
        let mut walk = Walk::new();
        let install = walk.install(&Package::new("{}")).failed();
        let review = install.with(|step| step.failure = Some(failure)).end();
        review.only(&RULE).message.clone()
    };
    let (account, output) = ("It ended.\nError: helm", "Error: helm\nerror: hook");
    assert_eq!(
        message(Ended::Exited(1), account, output),
        "The install failed: Error: helm."
    );
    let account = r#"It waited for namespaces "db" not found"#;
    assert_eq!(
        message(Ended::Hopeless, account, ""),
        format!("The install failed: {account}.")
    );
}
