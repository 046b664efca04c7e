use crate::finding::rules::prelude::*;
use crate::kube::{changed_keys, is_certificate, is_salted_hash, references, value_of, with_pods};

pub static RULE: Rule = Rule {
    id: "secret-regenerated",
    severity: Severity::Error,
    summary: "An upgrade changed a Secret's value that the render makes up",
    example: "A template draws a database's password with `randAlphaNum`. The upgrade draws another, and the database still expects the first.",
    advice: "Keep the value that the cluster has, with `lookup`: `dig \"data\" KEY (randAlphaNum 32 | b64enc) (lookup \"v1\" \"Secret\" \
             .Release.Namespace NAME)`, under the name and key that the released version uses. Also let users name a Secret \
             of their own, since `helm template` and Argo CD cannot look anything up.",
    cases: &[DESPITE_LOOKUP, CERTIFICATES, HASHES],
    on_routes: &[RouteAdvice {
        via: Via::ArgoCd,
        cases: &[None, Some(&DESPITE_LOOKUP), Some(&CERTIFICATES)],
        advice: "Argo CD renders with no `lookup`, so each new render makes this up again. Let users name a Secret of \
                     their own or give the value, or have a controller issue it. Users can list the Secret's `/data` under \
                     `ignoreDifferences`, with the sync option `RespectIgnoreDifferences=true`. That does not help a hook, \
                     which is made anew at each sync.",
    }],
    judge: Judge::Step(judge),
    ..Rule::DEFAULTS
};

const DESPITE_LOOKUP: Case = Case::error(
    "a chart that calls `lookup`",
    "The chart looks up some values, but did not keep this one. Read it from the Secret and the key that the released \
     version uses. Also let users name a Secret of their own, since `helm template` and Argo CD cannot look anything up.",
);

const CERTIFICATES: Case = Case::warning(
    "certificates and their keys",
    "Until every pod has the new certificate, its peers refuse it. Reuse the certificate and the key that the \
     cluster's Secret has, or have them issued at run time.",
);

const HASHES: Case = Case::note(
    "a salted hash of a password",
    "The hash has a new salt, and accepts the same password unless that is made up too. If the change rolls pods, \
     reuse the hash that the cluster's Secret has.",
);

fn judge(facts: &Facts) -> Outcome {
    // A rollback puts back stored values, and makes none up.
    let step = facts.redeploy()?;
    (step.operation != Operation::Rollback).then_some(())?;
    let [mut passwords, mut certificates, mut hashes] = [const { Vec::new() }; 3];
    for old in facts.before.snapshot.all("secret") {
        let Some(new) = successor(facts, step, old) else {
            continue;
        };
        let is_made_up = |key: &&str| {
            let was = step.previous.iter().any(|it| it.generates(&old.id, key));
            (was || step.declared.generates(&new.id, key))
                && value_of(old, key).is_some()
                && value_of(new, key).is_some()
                && !facts.ownership.earlier_edits.covers_field(&old.id, "data")
        };
        let keys = changed_keys(Some(old), Some(new)).into_iter();
        let keys = keys.filter(is_made_up).map(String::from);
        let (of_certificates, others): (_, Vec<_>) = keys.partition(|it| is_certificate(new, it));
        let (of_hashes, others) = others.into_iter().partition(|it| is_salted_hash(new, it));
        let regenerated = |keys: Vec<String>| {
            let replaces = (old.id != new.id).then(|| old.id.clone());
            (!keys.is_empty()).then(|| (new.id.clone(), Regenerated { keys, replaces }))
        };
        passwords.extend(regenerated(others));
        certificates.extend(regenerated(of_certificates));
        hashes.extend(regenerated(of_hashes));
    }
    let draft = |found| {
        let draft = Draft::within(step.operation, found);
        let affected = dependents(facts, step, &draft.subjects);
        draft.affecting(affected)
    };
    Some(vec![
        draft(passwords).in_case(facts.calls_lookup().then_some(&DESPITE_LOOKUP)),
        draft(certificates).in_case(&CERTIFICATES),
        draft(hashes).in_case(&HASHES),
    ])
}

/// The same Secret after the step, or the one that a workload of both versions uses in its place.
fn successor<'a>(facts: &'a Facts, step: &PackageStep, old: &Object) -> Option<&'a Object> {
    let (before, after) = (&facts.before.snapshot, &facts.after.snapshot);
    if step.declared.manifests.contains_key(&old.id) {
        return after.get(&old.id).map(|it| &**it);
    }
    step.previous.as_ref()?.manifests.get(&old.id)?;
    let users = workloads(before).filter(|it| references(it).iter().any(|it| it.id == old.id));
    let now = users.filter_map(|was| workloads(after).find(|is| is.owner.id == was.owner.id));
    let mut used = now.flat_map(|it| references(&it)).map(|it| it.id);
    let new = used.find(|id| id.kind() == "secret" && before.get(id).is_none())?;
    after.get(&new).map(|it| &**it)
}

/// The workloads that use the Secrets, and the objects that hold a copy or a checksum of them.
fn dependents(facts: &Facts, step: &PackageStep, secrets: &[Id]) -> Vec<Id> {
    let after = &facts.after.snapshot;
    let uses = |pod: &PodTemplate| references(pod).iter().any(|it| secrets.contains(&it.id));
    let users = workloads(after).filter(uses).map(|it| &it.owner.id);
    let is_derived =
        |path: &str| path.ends_with("caBundle") || path.contains("template.metadata.annotations");
    let derived = step.declared.generated().filter(|it| is_derived(&it.path));
    let ids = Vec::from_iter(users.chain(derived.map(|it| &it.id)).cloned());
    [with_pods(&ids, after), ids].concat()
}

#[derive(Clone, Debug, PartialEq)]
struct Regenerated {
    keys: Vec<String>,
    replaces: Option<Id>,
}

impl Violation<Operation> for Regenerated {
    fn word(all: &[(Id, Self)], operation: &Operation) -> Text {
        let clauses = all.iter().map(|(id, it)| match &it.replaces {
            Some(old) => format!("{} of {id}, which replaces {old}", listed(&it.keys, 4)),
            None => format!("{} of {id}", listed(&it.keys, 4)),
        });
        let opening = format!("The {} made up a new value for", operation.noun());
        Text::listing(&opening, clauses)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::finding::fixture::{Package, Review, Walk};

    const SECRET: &str = "secret/default/login";

    fn login(key: &str, value: &str) -> Package {
        Package::new(&format!("{SECRET}: {{data: {{{key}: {value}}}}}"))
    }

    fn reapply(first: Package, second: Package) -> Review {
        let mut walk = Walk::new();
        walk.install(&first).end();
        walk.reapply(&second).end()
    }

    #[test]
    fn a_password_is_an_error_that_explains_the_changed_object() {
        let [first, second] =
            ["YQ", "Yg"].map(|value| login("password", value).generating(SECRET, "password"));
        let review = reapply(first, second);
        let finding = review.assert_finding(
            &RULE,
            &[SECRET],
            "The second apply made up a new value for password of secret/default/login.",
        );
        assert_eq!(finding.severity, Severity::Error);
        review
            .assert_raises(&[RULE.id, "reapply-changes"])
            .assert_explains(&[(3, 2)]);
    }

    #[test]
    fn a_certificate_is_a_warning() {
        let [first, second] = ["LS0tLS1CRUdJTiBh", "LS0tLS1CRUdJTiBi"]
            .map(|value| login("ca", value).generating(SECRET, "ca"));
        assert_eq!(
            reapply(first, second).only(&RULE).severity,
            Severity::Warning
        );
    }

    #[test]
    fn a_renamed_secret_is_still_the_workloads_password() {
        let version = |name: &str, value: &str| {
            let yaml = format!("
                secret/default/{name}: {{data: {{password: {value}}}}}
                statefulset/default/db: {{spec: {{template: {{spec: {{containers: [{{envFrom: [{{secretRef: {{name: {name}}}}}]}}]}}}}}}}}");
            Package::new(&yaml)
                .key(name)
                .generating(&format!("secret/default/{name}"), "password")
        };
        let mut walk = Walk::new();
        walk.install(&version("login", "YQ")).end();
        walk.upgrade(&version("auth", "Yg")).remove(&[SECRET]).end().assert_finding(
            &RULE,
            &["secret/default/auth"],
            "The upgrade made up a new value for password of secret/default/auth, which replaces secret/default/login.",
        );
    }

    #[test]
    fn a_value_that_lookup_keeps_or_that_the_user_gives_raises_nothing() {
        let kept = login("password", "YQ").generating(SECRET, "password");
        reapply(kept.clone(), kept).assert_near_miss(&RULE);
        let mut walk = Walk::new();
        walk.install(&login("password", "YQ")).end();
        walk.upgrade(&login("password", "Yg").key("v2"))
            .end()
            .assert_near_miss(&RULE);
    }

    #[test]
    fn a_new_salt_is_a_note() {
        // `me:$2a$10$a` and `me:$2a$10$b`.
        let [first, second] = ["bWU6JDJhJDEwJGE=", "bWU6JDJhJDEwJGI="]
            .map(|value| login("users", value).generating(SECRET, "users"));
        let review = reapply(first, second);
        let finding = review.assert_raises(&[RULE.id]).only(&RULE);
        assert_eq!(finding.severity, Severity::Note);
    }

    #[test]
    fn a_chart_that_calls_lookup_is_not_told_to() {
        let [first, second] =
            ["YQ", "Yg"].map(|value| login("password", value).generating(SECRET, "password"));
        let mut walk = Walk::new();
        walk.install(&first).end();
        let review = walk
            .reapply(&second)
            .with(|step| step.dry_runs.calls_lookup = true)
            .end();
        assert_eq!(review.only(&RULE).advice, DESPITE_LOOKUP.advice);
        assert!(
            review
                .raised()
                .iter()
                .all(|it| !it.advice.contains("`lookup`"))
        );
    }
}
