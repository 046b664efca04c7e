use serde_json::Value;

use crate::finding::rules::prelude::*;
use crate::kube::Difference;
use crate::wording::shortened;

pub static RULE: Rule = Rule {
    id: "user-object-damaged",
    severity: Severity::Error,
    summary: "An upgrade deleted an object that the user applied, pruned one of its fields, or left its manifest unacceptable to a server-side dry run",
    example: "Version 2's webhook refuses a value that version 1 accepted. Users' objects stay, but their next `kubectl apply` fails.",
    advice: "Go on accepting and keeping what the released version did. If that cannot be, have the upgrade guide tell users \
             to save and change these objects before they upgrade.",
    follows_from: &["data-deleted", "crd-breaking-change"],
    judge: Judge::Step(judge),
    ..Rule::DEFAULTS
};

fn judge(facts: &Facts) -> Outcome {
    let step = facts.redeploy()?;
    let objects = facts.before.items.values().filter_map(|item| item.object());
    // Pods and Jobs end by themselves, and what has an owner goes with that.
    let lasting =
        objects.filter(|it| !matches!(it.id.kind(), "pod" | "job") && it.owners().is_empty());
    let is_users = |id: &Id| facts.ownership.is_users(id) && !step.declared.includes(id);
    let found = lasting.filter(|it| is_users(&it.id)).filter_map(|old| {
        let mut refusals = step.dry_runs.refused_manifests.iter();
        let damage = match pruned_fields(facts, old) {
            _ if facts.has_deleted(old) => Damage::Deleted,
            Some(paths) if !paths.is_empty() => Damage::Pruned(paths),
            _ => Damage::Refused(refusals.find(|(id, _)| *id == old.id)?.1.clone()),
        };
        Some((old.id.clone(), damage))
    });
    Some(vec![Draft::within(step.operation, found)])
}

/// The fields that the user set, and that went when the object's CRD changed.
fn pruned_fields(facts: &Facts, old: &Object) -> Option<Vec<String>> {
    let new = facts.after.object(&old.id)?;
    let mut crds = facts.after.snapshot.all("crd");
    let crd = crds.find(|crd| *crd.defined_kind() == *old.id.kind())?;
    // A webhook moves fields from one version to another.
    let is_converted = old.body["apiVersion"] != new.body["apiVersion"]
        && crd.spec()["conversion"]["strategy"] == "Webhook";
    let was = facts.before.object(&crd.id);
    if is_converted || was.is_some_and(|was| was.generation() == crd.generation()) {
        return None;
    }
    let applied = old.annotation("kubectl.kubernetes.io/last-applied-configuration");
    let applied: Option<Value> = applied.and_then(|json| serde_json::from_str(json).ok());
    let lost = |from: &Value| {
        let mut gone = differences(from, &new.body);
        gone.retain(|it| it.after.is_none());
        gone.retain(|it| !matches!(it.keys()[..], ["metadata" | "status", ..]));
        Vec::from_iter(gone.iter().map(Difference::path))
    };
    let set_by_the_user = lost(applied.as_ref().unwrap_or(&old.body));
    let paths = lost(&old.body).into_iter();
    Some(paths.filter(|it| set_by_the_user.contains(it)).collect())
}

#[derive(Clone, Debug, PartialEq)]
enum Damage {
    Deleted,
    Pruned(Vec<String>),
    /// With the server's answer.
    Refused(String),
}

impl Violation<Operation> for Damage {
    fn word(all: &[(Id, Self)], operation: &Operation) -> Text {
        let clauses = all.iter().map(|(id, it)| match it {
            Self::Deleted => format!("deleted the user's {id}"),
            Self::Pruned(paths) => format!("pruned {} from the user's {id}", listed(paths, 4)),
            Self::Refused(why) => {
                let why = shortened(why);
                format!("left the manifest of the user's {id} refused: {why}")
            }
        });
        Text::listing(&format!("The {}", operation.noun()), clauses)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::finding::fixture::{Package, Step, Walk};

    const GEAR: &str = "gear.example.org/mine";
    const NEW_CRD: &str =
        "crd/gears.example.org: {spec: {group: example.org, names: {kind: Gear}, changed: true}}";

    fn upgrade(change: impl FnOnce(Step) -> Step) -> Option<String> {
        let mut walk = Walk::new();
        walk.install(&Package::new(&NEW_CRD.replace("true", "false")))
            .end();
        let applied = r#"{annotations: {kubectl.kubernetes.io/last-applied-configuration: '{"spec": {"size": 3}}'}}"#;
        walk.user()
            .write(
                "kindwalk",
                &format!("{GEAR}: {{metadata: {applied}, spec: {{size: 3, defaulted: 1}}}}"),
            )
            .end();
        let review = change(
            walk.upgrade(&Package::new(NEW_CRD).key("v2"))
                .write("helm", NEW_CRD),
        )
        .end();
        assert!(review.was_tried(&RULE));
        review
            .raised()
            .first()
            .map(|finding| finding.message.clone())
    }

    #[test]
    fn it_is_deleted_pruned_or_refused() {
        assert_eq!(
            upgrade(|step| step.remove(&[GEAR])).unwrap(),
            "The upgrade deleted the user's gear.example.org/mine."
        );
        assert_eq!(
            upgrade(|step| step.write("kindwalk", &format!("{GEAR}: {{spec: {{}}}}"))).unwrap(),
            "The upgrade pruned spec.size from the user's gear.example.org/mine."
        );
        assert_eq!(
            upgrade(|step| step.with(|it| it
                .dry_runs
                .refused_manifests
                .push((GEAR.into(), "size must be even".into()))))
            .unwrap(),
            "The upgrade left the manifest of the user's gear.example.org/mine refused: size must be even."
        );
    }

    #[test]
    fn a_default_that_goes_is_no_damage() {
        assert_eq!(
            upgrade(|step| step.write("kindwalk", &format!("{GEAR}: {{spec: {{size: 3}}}}"))),
            None
        );
    }
}
