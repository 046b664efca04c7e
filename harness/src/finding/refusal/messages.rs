//! Causes that Helm, kubectl and the API server put into words.

use regex::{Captures, Regex};

use super::cause::{Cause, Refusal, shortened};
use crate::finding::Facts;
use crate::kube::backends::webhook_named;
use crate::kube::manager::is_helm;
use crate::kube::{FIELD_MANAGER, Id, Kind};
use crate::wording::listed;

/// A Secret holds at most this, after Helm has compressed the release and encoded it as base64.
const MAX_RELEASE_BYTES: usize = (1 << 20) * 3 / 4;

pub(super) fn matches<'a>(pattern: &str, text: &'a str) -> Vec<Captures<'a>> {
    let regex = Regex::new(pattern).into_iter();
    regex
        .flat_map(|regex| Vec::from_iter(regex.captures_iter(text)))
        .collect()
}

pub(super) fn release_id(facts: &Facts) -> Id {
    facts
        .package
        .map_or("release".into(), |step| step.declared.installation.id())
}

/// The package's object of this kind and name. Errors seldom give the group or the namespace.
pub(super) fn declared_id(facts: &Facts, kind: &str, name: &str) -> Id {
    let key = Kind::key_of("", kind);
    let versions = facts
        .package
        .iter()
        .flat_map(|step| [&step.declared].into_iter().chain(&step.previous));
    let mut ids =
        versions.flat_map(|it| it.manifests.keys().chain(it.crds.iter().map(|crd| &crd.id)));
    let found = ids.find(|id| id.name() == name && id.kind().split('.').next() == Some(&key));
    found.cloned().unwrap_or_else(|| Id::new(&key, None, name))
}

pub(super) fn too_large(facts: &Facts, text: &str) -> Option<Refusal> {
    let pattern = r#"sh\.helm\.release[^\n]*Too long|create: failed to create: [^\n]*(too large|larger than max)"#;
    matches(pattern, text).first()?;
    let files = &facts.package?.dry_runs.largest_files;
    // A file that takes a twentieth of the room is worth naming.
    let large = files
        .iter()
        .enumerate()
        .filter(|(rank, (_, size))| *rank == 0 || *size > MAX_RELEASE_BYTES / 20);
    let large =
        Vec::from_iter(large.map(|(_, (name, size))| format!("{name} ({} KiB)", size >> 10)));
    let mut clause = format!(
        "the release does not fit into Helm's Secret, which holds {} KiB when compressed",
        MAX_RELEASE_BYTES >> 10
    );
    if !large.is_empty() {
        clause += &format!(". Most is taken by {}", listed(large, 3));
    }
    Some(Refusal::one(Cause::TooLarge, release_id(facts), clause))
}

pub(super) fn stored_version(_: &Facts, text: &str) -> Option<Refusal> {
    let pattern =
        r#""([^"]+)" is invalid:[^"]*status\.storedVersions\[\d+\]: Invalid value: "([^"]+)""#;
    let faults = matches(pattern, text).into_iter().map(|found| {
        let (id, version) = (Id::new("crd", None, &found[1]), &found[2]);
        let clause = format!("{id} has {version} in status.storedVersions, and the definition being applied lacks that version");
        (id, clause)
    });
    Refusal::of(Cause::StoredVersion, faults)
}

pub(super) fn conflict(facts: &Facts, text: &str) -> Option<Refusal> {
    let applier = if text.contains("while applying object") {
        "helm"
    } else {
        FIELD_MANAGER
    };
    let pattern = r#"(?:while applying object \S*/(\S+) \S*, Kind=(\w+): )?Apply failed with \d+ conflicts?: ((?:[^\n&]|\n- |\nconflicts? with)+)"#;
    let mut faults = Vec::new();
    for found in matches(pattern, text) {
        let named = found.get(1).zip(found.get(2));
        let id = named.map_or(release_id(facts), |(name, kind)| {
            declared_id(facts, kind.as_str(), name.as_str())
        });
        for of_manager in matches(
            r#"conflicts? with "([^"]+)"[^.\n]*(?:\.[\w./]+)?:((?:\s+(?:- )?\.\S+)+)"#,
            &found[3],
        ) {
            let fields = of_manager[2]
                .split_whitespace()
                .filter_map(|it| it.strip_prefix('.'));
            let (fields, manager) = (listed(fields, 3), &of_manager[1]);
            let other = if is_helm(manager) {
                "an earlier client-side write of "
            } else {
                ""
            };
            faults.push((id.clone(), format!("the field manager {applier} sets {fields} of {id}, which {other}the manager {manager} has taken over")));
        }
    }
    Refusal::of(Cause::Conflict, faults)
}

pub(super) fn ownership(facts: &Facts, text: &str) -> Option<Refusal> {
    let pattern = r#"(\w+) "([^"]+)" in namespace "[^"]*" exists and cannot be imported"#;
    let foreign = matches(pattern, text)
        .into_iter()
        .map(|found| declared_id(facts, &found[1], &found[2]));
    let existing = matches(
        r#"([a-z]+)(?:\.[a-z0-9.-]+)? "([^"]+)" already exists"#,
        text,
    )
    .into_iter()
    .filter_map(|found| {
        let mut objects = facts
            .after
            .snapshot
            .stores()
            .filter(|store| store.kind.plural == found[1]);
        objects
            .next()
            .map(|store| declared_id(facts, &store.kind.kind, &found[2]))
    });
    let faults = foreign.chain(existing).map(|id| {
        let object = facts.before.snapshot.get(&id);
        let whose = match object.and_then(|it| {
            it.annotation("meta.helm.sh/release-name")
                .zip(it.annotation("meta.helm.sh/release-namespace"))
        }) {
            Some((release, namespace)) => {
                format!("belongs to the release {release} in {namespace}")
            }
            None if object.is_some_and(|it| it.is_hook()) => {
                "was left by a hook, so no release owns it".into()
            }
            None => "no release owns it".into(),
        };
        let clause = format!("{id} exists already, and {whose}");
        (id, clause)
    });
    Refusal::of(Cause::Ownership, faults)
}

/// A webhook, a policy or a quota. `text` may also be an event's message.
pub(super) fn admission(facts: &Facts, text: &str) -> Option<Refusal> {
    let id_of = |webhook: &str| {
        webhook_named(webhook, &facts.after.snapshot)
            .map_or(release_id(facts), |(id, _)| id.clone())
    };
    let denied = matches(
        r#"admission webhook "([^"]+)" denied the request:\s*([^\n]*)"#,
        text,
    )
    .into_iter();
    let denied = denied.map(|it| {
        (
            id_of(&it[1]),
            format!(
                "the webhook {} denied the request: {}",
                &it[1],
                shortened(&it[2])
            ),
        )
    });
    let policy = r#"\S+ "[^"]+" is (?:forbidden|invalid): (?:: )?(?:ValidatingAdmissionPolicy|violates PodSecurity|exceeded quota|failed quota)[^\n]*"#;
    let by_policy = matches(policy, text)
        .into_iter()
        .map(|it| (release_id(facts), shortened(&it[0])));
    Refusal::of(Cause::Admission, denied.chain(by_policy)).or_else(|| {
        let down = matches(r#"failed calling webhook "([^"]+)"[^\n]*: ([^\n]*)"#, text).into_iter();
        let down = down.map(|it| {
            let id = id_of(&it[1]);
            let clause = format!(
                "the webhook {} of {id} fails closed, and did not answer ({})",
                &it[1],
                shortened(&it[2])
            );
            (id, clause)
        });
        let converting =
            matches(r#"conversion webhook for (\S+), Kind=(\w+) failed"#, text).into_iter();
        let converting = converting.map(|it| {
            (
                release_id(facts),
                format!(
                    "the conversion webhook of {} in {} did not answer",
                    &it[2], &it[1]
                ),
            )
        });
        Refusal::of(Cause::WebhookDown, down.chain(converting))
    })
}
