use super::leftovers::{Category, Kept, leftovers, why_kept};
use crate::finding::rules::prelude::*;

pub static RULE: Rule = Rule {
    id: "kept-on-purpose",
    severity: Severity::Note,
    summary: "After a delete, declared CRDs, objects with `helm.sh/resource-policy: keep`, or what a controller made for \
              the user's objects remain. The namespace and leader leases are named only beside those",
    example: "`helm uninstall` leaves the CRDs of the chart's crds/ folder, with all that users keep in them.",
    advice: "Say in the package's uninstall guide that these stay, and how to remove them. Warn there that deleting a CRD, a \
             claim or a namespace deletes all that it holds.",
    judge: Judge::Step(judge),
    resolution: Resolution::deletion(|facts, open| draft(facts, &open.subjects)),
    ..Rule::DEFAULTS
};

fn judge(facts: &Facts) -> Outcome {
    // Nobody can tell what a delete that failed meant to leave.
    let kept = leftovers(facts, Category::Kept).filter(|_| !facts.is_a_failed_delete())?;
    // A trial repeats a delete that has already said what stays.
    let kept = if facts.is_trial { Vec::new() } else { kept };
    Some(vec![draft(facts, &kept)])
}

fn draft(facts: &Facts, ids: &[Id]) -> Draft {
    let left = ids.iter().filter_map(|id| facts.after.object(id));
    let kept = Vec::from_iter(left.map(|it| {
        let namespace = (it.id.kind() == "namespace").then_some(Kept::Namespace);
        (it.id.clone(), why_kept(facts, it).or(namespace))
    }));
    // Nearly every package leaves these.
    let is_usual = |(id, why): &(Id, _)| {
        matches!(id.kind(), "namespace" | "lease") && *why != Some(Kept::Annotated)
    };
    if kept.iter().all(is_usual) && !facts.checked_rules.contains(&RULE.id.into()) {
        return Draft::default();
    }
    Draft::of(kept)
}

/// `None` once the user's object that it was made for is gone.
impl Violation for Option<Kept> {
    fn word(all: &[(Id, Self)], _: &()) -> Text {
        let count = |kind| ids(all).filter(|id| id.kind() == kind).count();
        let [crds, namespaces, leases] = ["crd", "namespace", "lease"].map(count);
        let is_dependent =
            |(id, why): &&(Id, Self)| *why == Some(Kept::ForTheUser) && id.kind() != "namespace";
        let dependent = all.iter().filter(is_dependent).count();
        let others = all.len() - crds - namespaces - leases - dependent;
        let parts = [
            (crds, "declared CRD"),
            (namespaces, "namespace"),
            (leases, "leader lease"),
            (others, "annotated object"),
            (dependent, "dependent object"),
        ];
        let parts = parts.into_iter().filter(|(count, _)| *count > 0);
        let parts = listed(parts.map(|(count, noun)| counted(count, noun)), 5);
        let line = |(id, why): &(Id, Self)| Some(format!("{id}: {}", describe((*why)?)));
        let message = format!("The delete leaves {parts} behind, on purpose.");
        Text::new(message, all.iter().filter_map(line))
    }
}

fn describe(why: Kept) -> &'static str {
    match why {
        Kept::Annotated => "it has helm.sh/resource-policy: keep",
        Kept::SyncOption => "a sync option keeps it",
        Kept::DeclaredCrd => "a declared CRD stays, and its data with it",
        Kept::Lease => "a leader's lease is never removed",
        Kept::ForTheUser => "it was made for an object of the user's, which is still there",
        Kept::Namespace => "it is the package's namespace",
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::finding::fixture::{Package, Walk};

    const KEPT: &str = "
        crd/gears.example.org: {}
        configmap/shop/precious: {metadata: {annotations: {helm.sh/resource-policy: keep}}}";

    fn installed() -> (Walk, Package) {
        let (mut walk, app) = (Walk::new(), Package::new(KEPT).release("app", "shop"));
        walk.install(&app)
            .write("agent", "{namespace/shop: {}, lease/shop/leader: {}}")
            .end();
        (walk, app)
    }

    #[test]
    fn all_that_stays_by_design_makes_one_note() {
        let (mut walk, app) = installed();
        let subjects = [
            "configmap/shop/precious",
            "crd/gears.example.org",
            "lease/shop/leader",
            "namespace/shop",
        ];
        let review = walk.delete(&app).end();
        let finding = review.assert_raises(&[RULE.id]).assert_finding(
            &RULE,
            &subjects,
            "The delete leaves 1 declared CRD, 1 namespace, 1 leader lease and 1 annotated object behind, on purpose.",
        );
        assert_eq!(finding.severity, Severity::Note);
        assert_eq!(
            finding.evidence,
            [
                "configmap/shop/precious: it has helm.sh/resource-policy: keep",
                "crd/gears.example.org: a declared CRD stays, and its data with it",
                "lease/shop/leader: a leader's lease is never removed",
                "namespace/shop: it is the package's namespace"
            ]
        );
        walk.user().remove(&subjects).end().assert_resolves(&[1]);
    }

    #[test]
    fn what_the_user_keeps_is_not_the_packages() {
        let (mut walk, app) = (Walk::new(), Package::new("{}"));
        walk.install(&app).end();
        walk.user().write("kubectl", KEPT).end();
        walk.delete(&app).end().assert_near_miss(&RULE);
    }

    #[test]
    fn what_was_made_for_the_users_object_may_stay_as_long_as_that() {
        let (mut walk, app) = (Walk::new(), Package::new("{}"));
        walk.install(&app).end();
        let gears = "{gear.example.org/default/one: {}, gear.example.org/default/two: {}}";
        walk.user().write("kubectl", gears).end();
        let secrets = "{secret/default/one-tls: {}, secret/default/two-tls: {}}";
        walk.upgrade(&app).write("operator", secrets).end();
        walk.user().remove(&["gear.example.org/default/two"]).end();
        let review = walk.delete(&app).end();
        review
            .assert_raises(&["leftover-object", RULE.id])
            .assert_finding(
                &RULE,
                &["secret/default/one-tls"],
                "The delete leaves 1 dependent object behind, on purpose.",
            );
    }

    #[test]
    fn a_trial_does_not_say_it_again() {
        let (mut walk, app) = installed();
        walk.delete(&app).trial().end().assert_near_miss(&RULE);
    }

    #[test]
    fn a_failed_delete_keeps_nothing_on_purpose() {
        let (mut walk, app) = installed();
        walk.delete(&app).failed().end().assert_raises(&[]);
    }

    #[test]
    fn the_policy_is_read_as_helm_reads_it() {
        let app = Package::new(&KEPT.replace("keep", "' Keep '"));
        let mut walk = Walk::new();
        walk.install(&app).end();
        let review = walk.step(crate::record::Operation::Delete, &app).end();
        assert_eq!(
            review.assert_raises(&[RULE.id]).only(&RULE).subjects.len(),
            2
        );
    }

    #[test]
    fn the_namespace_and_a_lease_alone_are_only_for_a_scenario_that_asks() {
        let delete = |checked_rules| {
            let (mut walk, app) = (Walk::new(), Package::new("{}").release("app", "shop"));
            walk.checked_rules = checked_rules;
            walk.install(&app)
                .write("agent", "{namespace/shop: {}, lease/shop/leader: {}}")
                .end();
            walk.delete(&app).end()
        };
        delete(Vec::new()).assert_near_miss(&RULE);
        delete(vec![RULE.id.into()]).assert_raises(&[RULE.id]);
    }
}
