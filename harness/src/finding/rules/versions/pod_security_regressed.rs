use crate::finding::rules::prelude::*;
use crate::kube::{Level, Standards};

pub static RULE: Rule = Rule {
    id: "pod-security-regressed",
    severity: Severity::Warning,
    summary: "The new version, hooks included, needs a laxer Pod Security level than the old",
    example: "Every pod meets `restricted`, but version 2 adds a pre-upgrade Job with no `securityContext`. Where that level is \
              enforced, the Job gets no pod, and the upgrade hangs.",
    advice: "Give these pods the `securityContext` that the others have. If they need more, have the upgrade guide change the \
             namespace's `pod-security.kubernetes.io/enforce` label first.",
    judge: Judge::Versions(judge),
    ..Rule::DEFAULTS
};

fn judge(old: &Version, new: &Version) -> Outcome {
    let standards = Standards::of(&new.cluster);
    let found = templates(new).filter_map(|pod| {
        // The level is set for a namespace.
        let beside = templates(old).filter(|it| it.owner.namespace() == pod.owner.namespace());
        let had = beside.map(|it| standards.level(&it).0).max()?;
        let (needed, settings) = standards.level(&pod);
        let laxer = Laxer {
            levels: (needed, had),
            is_hook: pod.owner.is_hook(),
            settings,
        };
        (needed > had).then(|| (pod.owner.id.clone(), laxer))
    });
    let numbers = [old, new].map(|it| it.declared.version.clone());
    Some(vec![Draft::within(numbers, found)])
}

/// A test's pod stops no install or upgrade.
fn templates<'a>(version: &Version<'a>) -> impl Iterator<Item = PodTemplate<'a>> {
    let manifests = version.declared.manifests.values();
    let installed = manifests.filter(|it| !it.is_test());
    installed.filter_map(PodTemplate::of)
}

#[derive(Clone, Debug, PartialEq)]
struct Laxer {
    /// What the pod needs, and what the old version met.
    levels: (Level, Level),
    is_hook: bool,
    settings: Vec<String>,
}

impl Violation<[Option<String>; 2]> for Laxer {
    fn word(all: &[(Id, Self)], versions: &[Option<String>; 2]) -> Text {
        let levels = all.iter().map(|(_, it)| it.levels);
        let (needed, had) = levels.fold(all[0].1.levels, Ord::max);
        let (old, new) = match versions {
            [Some(old), Some(new)] if old != new => (format!("Version {old}"), new.as_str()),
            _ => ("The old version".into(), "the new one"),
        };
        let opening = format!("{old} met the Pod Security level {had}, and {new} needs {needed}:");
        let clauses = all.iter().map(|(id, it)| {
            let role = if it.is_hook { "the hook " } else { "" };
            format!("{role}{id} has {}", listed(&it.settings, 4))
        });
        Text::listing(&opening, clauses)
    }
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
