//! After a delete, labels, annotations, taints or extended resources remain on a node.

use std::collections::{BTreeMap, BTreeSet};

use super::draft::Resolution;
use super::facts::Remnant;
use super::{Draft, Facts, Outcome, one_for_all};
use crate::model::{Id, counted, listed};

pub fn judge(facts: &Facts) -> Outcome {
    let added_since: BTreeSet<&Id> = facts.after.added_since(facts.baseline).collect();
    let mut subjects = facts.remnants(Remnant::NodeState)?;
    subjects.retain(|id| added_since.contains(id));
    one_for_all(facts, subjects, draft)
}

fn draft(facts: &Facts, subjects: Vec<Id>) -> Draft {
    let mut groups: BTreeMap<(&str, &str), Vec<&Id>> = BTreeMap::new();
    for id in &subjects {
        let prefix = id.rest().split_once('/').map_or("", |(prefix, _)| prefix);
        groups
            .entry((id.kind().trim_start_matches("node-"), prefix))
            .or_default()
            .push(id);
    }
    let phrases = groups.iter().map(|((noun, prefix), ids)| match ids[..] {
        [only] => format!("the {noun} {}", only.rest()),
        _ if prefix.is_empty() => counted(ids.len(), noun),
        _ => format!("{} under {prefix}/", counted(ids.len(), noun)),
    });
    let evidence = groups.values().map(|ids| match ids.len() {
        1 => facts.traced(ids[0]),
        count => format!("{}, and {} more like it", facts.traced(ids[0]), count - 1),
    });
    Draft {
        message: format!(
            "After the delete, the nodes still carry {}.",
            listed(phrases, 6)
        ),
        evidence: evidence.collect(),
        subjects,
        advice: "Nothing collects node state. Remove it in a post-delete hook, once the agent that writes it has stopped.",
        severity: None,
        resolution: Resolution::SubjectsGone(draft),
    }
}
