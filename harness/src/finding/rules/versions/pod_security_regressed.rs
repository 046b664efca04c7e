use crate::finding::Facts;
use crate::finding::draft::Draft;
use crate::finding::rule::{Outcome, Rule};
use crate::kube::PodTemplate;
use crate::kube::pod::security::Standards;
use crate::manifest::Declared;
use crate::record::Severity;
use crate::wording::listed;

pub static RULE: Rule = Rule {
    id: "pod-security-regressed",
    severity: Severity::Warning,
    summary: "The new version, hooks included, needs a laxer Pod Security level than the old",
    example: "Every pod meets `restricted`, but version 2 adds a pre-upgrade Job with no `securityContext`. Where that level is \
              enforced, the Job gets no pod, and the upgrade hangs.",
    advice: "Give these pods the `securityContext` that the others have. If they need more, have the upgrade guide change the \
             namespace's `pod-security.kubernetes.io/enforce` label first.",
    judge,
    ..Rule::DEFAULTS
};

fn judge(facts: &Facts) -> Outcome {
    let (old, new) = facts.versions()?;
    let standards = Standards::of(&facts.after.snapshot);
    let (mut faults, mut levels) = (Vec::new(), None);
    for pod in templates(new) {
        // The level is set for a namespace.
        let beside = templates(old).filter(|it| it.owner.namespace() == pod.owner.namespace());
        let (needed, violations) = standards.level(&pod);
        if let Some(had) = beside
            .map(|it| standards.level(&it).0)
            .max()
            .filter(|had| needed > *had)
        {
            let (id, role) = (
                &pod.owner.id,
                if pod.owner.is_hook() { "the hook " } else { "" },
            );
            faults.push((
                id.clone(),
                format!("{role}{id} has {}", listed(violations, 4)),
            ));
            levels = levels.max(Some((needed, had)));
        }
    }
    let drafts = levels.map(|(needed, had)| {
        Draft::listing(
            match old.version.as_ref().zip(new.version.as_ref()).filter(|(old, new)| old != new) {
                Some((old, new)) => format!("Version {old} met the Pod Security level {had}, and {new} needs {needed}:"),
                None => format!("The old version met the Pod Security level {had}, and the new one needs {needed}:"),
            },
            faults,
        )
    });
    Some(Vec::from_iter(drafts))
}

/// A test's pod stops no install or upgrade.
fn templates(package: &Declared) -> impl Iterator<Item = PodTemplate<'_>> {
    package
        .manifests
        .values()
        .filter(|it| !it.is_test())
        .filter_map(PodTemplate::of)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::finding::fixture::{Package, Review, Walk};

    const RESTRICTED: &str = "{securityContext: {runAsNonRoot: true, seccompProfile: {type: RuntimeDefault}},
        containers: [{securityContext: {allowPrivilegeEscalation: false, capabilities: {drop: [ALL]}}}]}";

    fn upgrade(old: &str, hook: &str, added: &str) -> Review {
        let web = format!("deployment/default/web: {{spec: {{template: {{spec: {old}}}}}}}\n");
        let job = format!(
            "job/default/prepare: {{metadata: {{annotations: {{helm.sh/hook: {hook}}}}}, spec: {{template: {{spec: {added}}}}}}}"
        );
        let mut walk = Walk::new();
        walk.install(&Package::new(&web)).end();
        walk.upgrade(&Package::new(&(web + &job)).key("v2")).end()
    }

    #[test]
    fn a_hook_falls_short_of_either_level() {
        upgrade(RESTRICTED, "pre-upgrade", &RESTRICTED.replace("runAsNonRoot: true, ", "")).assert_finding(
            &RULE,
            &["job/default/prepare"],
            "The old version met the Pod Security level restricted, and the new one needs baseline: the hook job/default/prepare has no runAsNonRoot: true.",
        );
        for (pod, words) in [
            ("{hostNetwork: true}", "hostNetwork: true"),
            ("{volumes: [{hostPath: {}}]}", "a hostPath volume"),
            (
                "{initContainers: [{securityContext: {capabilities: {add: [NET_ADMIN]}}}]}",
                "the capability NET_ADMIN",
            ),
            ("{containers: [{ports: [{hostPort: 80}]}]}", "a hostPort"),
        ] {
            let review = upgrade("{containers: [{}]}", "post-delete", pod);
            assert!(review.only(&RULE).message.ends_with(&format!(
                "needs privileged: the hook job/default/prepare has {words}."
            )));
        }
    }

    #[test]
    fn the_same_level_or_a_tests_pod_raises_nothing() {
        upgrade(RESTRICTED, "pre-upgrade", RESTRICTED).assert_near_miss(&RULE);
        upgrade("{hostPID: true}", "pre-upgrade", "{hostNetwork: true}").assert_near_miss(&RULE);
        upgrade(RESTRICTED, "test", "{containers: [{}]}").assert_near_miss(&RULE);
    }
}
