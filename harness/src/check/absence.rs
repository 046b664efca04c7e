//! Finding nothing proves little when the check may have looked in the wrong place.

use super::cluster::subject;
use super::subject::Scope;
use super::{CheckError, Result, lookup};
use crate::kube::{Id, IdPattern, Kind, KindStore, Snapshot, StoreState};
use crate::scenario::{Action, Scenario, Subject, is_dns_label, is_dns_subdomain};
use crate::wording::listed;

/// Built-in kinds whose names need not be DNS names.
const FREELY_NAMED: [&str; 11] = [
    "apiservice",
    "certificatesigningrequest",
    "clusterrole",
    "clusterrolebinding",
    "clustertrustbundle",
    "csidriver",
    "event",
    "ipaddress",
    "poddisruptionbudget",
    "role",
    "rolebinding",
];

/// What to add to "it does not exist", or why that must not pass.
pub fn explain(
    snapshot: &Snapshot,
    kind: &str,
    namespace: Option<&str>,
    name: Option<&str>,
) -> Result<String> {
    if let Some(ambiguity) = ambiguity(snapshot, kind) {
        return Err(CheckError::Missing(ambiguity + "; write one of those"));
    }
    let stores = lookup::stores(snapshot, kind)?;
    if let ([store], Some(name)) = (&stores[..], name)
        && !could_be_named(store, name, snapshot)
    {
        let why = format!("no {} can be named {name:?}", store.kind.kind);
        return Err(CheckError::Invalid(why));
    }
    let is_namespaced = stores.iter().any(|store| store.kind.namespaced);
    match namespace.filter(|namespace| is_namespaced && *namespace != "*") {
        Some(namespace) => of_namespace(snapshot, namespace),
        None => Ok(String::new()),
    }
}

/// Says so if `kind` fits several kinds that are served. kubectl would take the first.
pub fn ambiguity(snapshot: &Snapshot, kind: &str) -> Option<String> {
    let mut candidates = snapshot.candidates(kind);
    candidates.retain(|store| store.state != StoreState::NotServed);
    let keys = candidates.iter().map(|store| store.kind.key());
    (candidates.len() > 1).then(|| format!("the kind {kind} fits {}", listed(keys, 6)))
}

fn could_be_named(store: &KindStore, name: &str, snapshot: &Snapshot) -> bool {
    let is_aggregated = !Kind::is_built_in(&store.kind.group)
        && store.state != StoreState::NotServed
        && snapshot.crd_of(&store.kind).is_none();
    match &*store.kind.key() {
        key if is_aggregated || FREELY_NAMED.contains(&key) => true,
        "namespace" | "service" => is_dns_label(name),
        "crd" => is_dns_subdomain(name) && name.contains('.'),
        _ => is_dns_subdomain(name),
    }
}

/// The namespaces that the walk has seen, and those in which the scenario puts or expects something.
pub fn expected_namespaces(scenario: &Scenario, now: &Snapshot) -> Vec<String> {
    let steps = || scenario.all_steps();
    let of_applies = steps().filter_map(|step| match &step.action {
        Some(Action::Apply(objects)) => objects.namespace.as_deref(),
        _ => None,
    });
    let checks = steps().flat_map(|step| &step.expect);
    let scopes = checks.filter_map(|check| match &check.subject {
        Subject::Cluster(check) => Some(subject(&check.on).scope()),
        _ => None,
    });
    let of_checks = scopes.filter_map(|it| it.namespace.filter(|_| !it.admits_none));
    let of_packages = scenario.packages.values().map(|it| it.namespace.as_str());
    let all = of_packages.chain(of_applies).chain(of_checks);
    all.chain(now.namespaces_seen()).map(Into::into).collect()
}

/// Nothing can be in a namespace that only this check knows of, so the check could not fail.
pub fn check_namespace(scope: Scope, expected: &[String], now: &Snapshot) -> Result<()> {
    let Some(namespace) = scope.namespace.filter(|it| *it != "*") else {
        return Ok(());
    };
    let stores = lookup::stores(now, scope.kind)?;
    if expected.iter().any(|it| it == namespace)
        || now.namespaces_seen().any(|it| it == namespace)
        || stores.iter().all(|store| !store.kind.namespaced)
    {
        return Ok(());
    }
    Err(CheckError::Missing(format!(
        "this walk has never seen a namespace {namespace}, and the scenario puts nothing in it; \
         correct the name, or check `object: namespace/{namespace}` with `absent: true`"
    )))
}

/// A namespace may rightly not be there yet. [`check_namespace`] decides that.
fn of_namespace(snapshot: &Snapshot, namespace: &str) -> Result<String> {
    if snapshot.namespaces_seen().any(|seen| seen == namespace) {
        return Ok(String::new());
    }
    let unseen = format!("this walk has never seen a namespace {namespace}");
    let mut seen = snapshot.namespaces_seen();
    match seen.find(|seen| is_misspelling(namespace, seen)) {
        Some(meant) => Err(CheckError::Missing(format!(
            "{unseen}; did you mean {meant}?"
        ))),
        None => Ok(format!(", and {unseen}")),
    }
}

/// Siblings such as `team-a` and `team-b`, or `v1-shop` and `v2-shop`, are no misspellings.
fn is_misspelling(written: &str, name: &str) -> bool {
    const MIN_WORD: usize = 5;
    let differing = written.split('-').zip(name.split('-'));
    let mut differing = differing.filter(|(a, b)| a != b);
    strsim::osa_distance(written, name) == 1
        && differing.next().is_some_and(|(a, b)| {
            a.len().max(b.len()) >= MIN_WORD
                && a.chars().chain(b.chars()).all(|c| c.is_ascii_alphabetic())
        })
}

/// Why no ID can match the pattern, if that is so.
pub fn impossible_id(pattern: &IdPattern, snapshot: &Snapshot) -> Option<String> {
    let id = Id::from(pattern.as_str());
    if id.kind().contains('*') || id.is_node_state() || id.is_value() {
        return None;
    }
    let why = match snapshot.resolve(id.kind()).map(|store| &store.kind) {
        None => format!("this cluster has never served a kind called {}", id.kind()),
        Some(kind) if *kind.key() != *id.kind() => format!("IDs call that kind {}", kind.key()),
        Some(kind) if kind.namespaced && !id.rest().contains(['/', '*']) => {
            format!("write {}/NAMESPACE/NAME", kind.key())
        }
        Some(kind) if !kind.namespaced && id.rest().contains('/') => {
            format!("write {}/NAME", kind.key())
        }
        Some(_) => return None,
    };
    Some(format!("no ID can match {pattern}: {why}"))
}

#[cfg(test)]
mod tests {
    use super::is_misspelling;

    #[test]
    fn a_sibling_namespace_is_no_misspelling() {
        assert!(is_misspelling("defualt", "default"));
        assert!(is_misspelling("kube-sytem", "kube-system"));
        for (written, name) in [
            ("team-b", "team-a"),
            ("tenant2", "tenant1"),
            ("shop", "default"),
        ] {
            assert!(!is_misspelling(written, name), "{written}");
        }
    }
}
