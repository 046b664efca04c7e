//! Lists the symptoms of one configuration.

use std::cell::LazyCell;
use std::collections::{BTreeMap, HashSet};
use std::sync::Arc;

use super::evidence::Evidence;
use super::signature::Symptom;
use super::{addresses, references, spread, versions};
use crate::explore::render::Rendering;
use crate::explore::values::{Circumstance, Configuration};
use crate::finding::options::Fault;
use crate::finding::renders::{judge_render, judge_renders};
use crate::finding::{self, Draft, Rule};
use crate::kube::{Id, Object, differences};

/// With `wanted`, it may leave out those of other kinds.
pub fn examine(evidence: Evidence, wanted: Option<&Symptom>) -> Vec<Symptom> {
    let Evidence {
        target,
        configuration,
        made,
        ..
    } = evidence;
    let (Some(files), mut found) = (made.files(), Vec::new()) else {
        return Vec::from_iter(Symptom::of_failure(made, &target.model));
    };
    for (file, output) in files {
        found.extend(
            output
                .faults
                .iter()
                .map(|it| Symptom::new(*file, it.clone())),
        );
    }
    found.extend(evidence.referee.symptoms(made));
    let is_wanted = |test: fn(&Fault) -> bool| wanted.is_none_or(|it| test(&it.fault));
    if !made.is_whole() {
        return found;
    }
    found.extend(rendered_twice(made));
    found.extend(spread::missed(target, configuration, made));
    found.extend(spread::without_namespace(made));
    found.extend(
        evidence
            .plain
            .iter()
            .flat_map(|it| vendor_differences(it, made)),
    );
    let declared = LazyCell::new(|| made.declared(target, configuration));
    if is_wanted(|it| matches!(it, Fault::Dangling { .. } | Fault::Address { .. })) {
        found.extend(references::dangling(evidence));
        found.extend(addresses::stale_addresses(target, configuration, made));
    }
    let old = evidence.old.filter(|(_, it)| it.is_whole());
    found.extend(old.iter().flat_map(|(_, old)| versions::harm(old, made)));
    if is_wanted(|it| matches!(it, Fault::Judged { .. })) {
        let between =
            old.map(|(target, it)| judge_renders(&it.declared(target, configuration), &declared));
        let alone = judge_render(&declared).into_iter();
        found.extend(alone.flat_map(|it| judged(it, false, made)));
        found.extend(
            between
                .into_iter()
                .flatten()
                .flat_map(|it| judged(it, true, made)),
        );
    }
    found
}

fn judged(
    (rule, draft): (&'static Rule, Draft),
    compares_versions: bool,
    made: &Rendering,
) -> Vec<Symptom> {
    let symptom = |object: &Id| {
        let draft = draft
            .only(|it| it == object)
            .unwrap_or_else(|| draft.clone());
        let (rule, draft) = (finding::Evidence(rule), finding::Evidence(draft));
        Symptom {
            file: made.file_of(object),
            fault: Fault::Judged {
                rule,
                object: object.clone(),
                draft,
                compares_versions,
            },
        }
    };
    draft.subjects.iter().map(symptom).collect()
}

/// Hooks of one name may take turns, each in its own phase.
fn rendered_twice(made: &Rendering) -> Vec<Symptom> {
    let mut seen = HashSet::new();
    let lasting = made
        .objects()
        .filter(|(_, it)| !it.is_hook() && !it.name().is_empty());
    let twice = lasting.filter(|(_, it)| !seen.insert(&it.id));
    twice
        .map(|(file, it)| {
            Symptom::new(
                file,
                Fault::Twice {
                    object: it.id.clone(),
                },
            )
        })
        .collect()
}

fn vendor_differences(plain: &Rendering, made: &Rendering) -> Vec<Symptom> {
    let own: BTreeMap<_, _> = made
        .objects()
        .map(|(file, it)| ((file, &it.id), it))
        .collect();
    let differs = |(file, object): (_, &Arc<Object>)| {
        let field = match own.get(&(file, &object.id)) {
            None => None,
            Some(other) => {
                // A checksum changes with any text that has the version.
                let mut all = differences(&object.body, &other.body).into_iter();
                let structural =
                    all.find(|it| it.after.is_none() || it.keys() == ["apiVersion"])?;
                Some(structural.path())
            }
        };
        Some(Symptom::new(
            file,
            Fault::Differs {
                object: object.id.clone(),
                field,
            },
        ))
    };
    plain.objects().filter_map(differs).collect()
}

impl Configuration {
    /// What a render on a vendor's version is compared with.
    pub fn without_vendor(&self) -> Option<Self> {
        let mut plain = self.clone();
        plain
            .circumstances
            .remove(&Circumstance::VendorVersion)
            .then_some(plain)
    }
}
