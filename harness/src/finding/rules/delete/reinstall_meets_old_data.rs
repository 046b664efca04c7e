use regex::regex;

use crate::finding::rules::prelude::*;
use crate::kube::{
    PodReference, changed_keys, is_certificate, is_salted_hash, references, value_of,
};

pub static RULE: Rule = Rule {
    id: "reinstall-meets-old-data",
    severity: Severity::Warning,
    summary: "A reinstall reuses a claim, while a generated Secret of its pods has a new value",
    example: "The uninstall keeps a database's claim, and deletes the Secret with its password. The next install draws \
              another, which the old data does not accept.",
    advice: "Let the Secret live as long as the data: give it `helm.sh/resource-policy: keep`, and read it back with `lookup`. \
             Or have the uninstall guide save the password first.",
    cases: &[DESPITE_LOOKUP, OTHER_VALUES],
    on_routes: &[RouteAdvice {
        via: Via::ArgoCd,
        cases: &[None, Some(&DESPITE_LOOKUP)],
        advice: "Argo CD renders with no `lookup`, so the chart cannot read the old value back. Let users name a Secret of \
                     their own, which outlives the application.",
    }],
    judge: Judge::Step(judge),
    ..Rule::DEFAULTS
};

const DESPITE_LOOKUP: Case = Case::warning(
    "a chart that calls `lookup`",
    "Let the Secret live as long as the data: give it `helm.sh/resource-policy: keep`, so that the next install can \
     read it back. Or have the uninstall guide save the password first.",
);

const OTHER_VALUES: Case = Case::note(
    "a value whose name suggests no password or key",
    "Programs that only show such a value to each other all get the new one. If the stored data depends on it, give \
     the Secret `helm.sh/resource-policy: keep`, so that the next install can read it back.",
);

/// By the parts of the names of values that stored data tends to depend on.
fn locks_data(name: &str) -> bool {
    regex!("(?i)pass|pwd|key|crypt|salt|cookie|auth|token|cred").is_match(name)
}

fn judge(facts: &Facts) -> Outcome {
    // A password that no longer fits is often why the install fails.
    let package = &facts.step_of(Operation::Install)?.declared;
    let (mut locks, mut others) = (Vec::new(), Vec::new());
    for pod in pods(&facts.after.snapshot).filter(|pod| facts.owns(&pod.owner.id)) {
        let claims = facts.before.snapshot.all("persistentvolumeclaim");
        let mut bound = claims.filter(|it| it.status()["phase"] == "Bound");
        let Some(claim) = bound.find(|it| pod.uses_claim(&it.id) && !facts.has_deleted(it)) else {
            continue;
        };
        for reference in references(&pod) {
            let (id, keys) = (&reference.id, regenerated_keys(facts, package, &reference));
            let is_locking = keys.iter().any(|key| locks_data(key)) || locks_data(id.name());
            let found = if is_locking { &mut locks } else { &mut others };
            if !keys.is_empty() && !ids(found).any(|known| known == id) {
                let claim = claim.id.clone();
                found.push((id.clone(), NewValues { keys, claim }));
            }
        }
    }
    Some(vec![
        Draft::of(locks).in_case(facts.calls_lookup().then_some(&DESPITE_LOOKUP)),
        Draft::of(others).in_case(&OTHER_VALUES),
    ])
}

/// Of a Secret that a pod uses.
fn regenerated_keys(facts: &Facts, package: &Declared, reference: &PodReference) -> Vec<String> {
    let (id, deleted) = (&reference.id, &facts.history.deleted_secrets);
    let old = facts.before.snapshot.get(id).or(deleted.get(id));
    let (Some(old), Some(new), "secret") = (old, facts.after.snapshot.get(id), id.kind()) else {
        return Vec::new();
    };
    let mut keys = changed_keys(Some(old), Some(new));
    // What no manifest spells out, a hook or a controller made.
    keys.retain(|key| package.generates(id, key) || !package.manifests.contains_key(id));
    keys.retain(|key| reference.uses(key) && value_of(old, key).is_some());
    keys.retain(|key| !is_certificate(new, key) && !is_salted_hash(new, key));
    keys.into_iter().map(String::from).collect()
}

#[derive(Clone, Debug, PartialEq)]
struct NewValues {
    keys: Vec<String>,
    claim: Id,
}

impl Violation for NewValues {
    fn word(all: &[(Id, Self)], _: &()) -> Text {
        let clauses = all.iter().map(|(id, Self { keys, claim })| {
            let keys = listed(keys, 4);
            format!("reuses {claim}, but {id} has a new value for {keys}")
        });
        Text::listing("The install", clauses)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::finding::fixture::{Package, Review, Walk};

    const CLAIM: &str = "persistentvolumeclaim/default/data";

    fn reinstall(password: &str, keeps_the_claim: bool) -> Review {
        reinstall_with("password", password, keeps_the_claim)
    }

    fn reinstall_with(key: &str, password: &str, keeps_the_claim: bool) -> Review {
        let app = |password: &str| {
            Package::new(&format!("
            secret/default/login: {{data: {{{key}: {password}}}}}
            pod/default/db:
              spec: {{volumes: [{{name: v, persistentVolumeClaim: {{claimName: data}}}}], containers: [{{volumeMounts: [{{name: v}}], envFrom: [{{secretRef: {{name: login}}}}]}}]}}"
        )).generating("secret/default/login", key)
        };
        let (mut walk, claim) = (
            Walk::new(),
            format!("{CLAIM}: {{status: {{phase: Bound}}}}"),
        );
        walk.install(&app("YQ"))
            .write("kube-controller-manager", &claim)
            .end();
        walk.delete(&app("YQ"))
            .remove(if keeps_the_claim { &[] } else { &[CLAIM] })
            .end();
        walk.install(&app(password))
            .write("kube-controller-manager", &claim)
            .end()
    }

    #[test]
    fn old_data_meets_a_new_password() {
        reinstall("Yg", true).assert_finding(
            &RULE,
            &["secret/default/login"],
            "The install reuses persistentvolumeclaim/default/data, but secret/default/login has a new value for password.",
        );
    }

    #[test]
    fn the_same_password_or_a_new_claim_raises_nothing() {
        reinstall("YQ", true).assert_near_miss(&RULE);
        reinstall("Yg", false).assert_near_miss(&RULE);
    }

    #[test]
    fn a_value_that_programs_only_show_each_other_is_a_note() {
        let review = reinstall_with("HTTP_SECRET", "Yg", true);
        assert_eq!(review.only(&RULE).severity, Severity::Note);
    }
}
