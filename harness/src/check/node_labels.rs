//! `nodeLabels: PREFIX`, judged on each node.

use std::collections::BTreeMap;

use super::{CheckError, lookup, verdict_of};
use crate::model::{Object, Snapshot, Verdict, counted, listed, text};
use crate::scenario::{Count, NodeLabelsCheck};

pub fn nodes<'a>(
    check: &NodeLabelsCheck,
    snapshot: &'a Snapshot,
) -> Result<Vec<&'a std::sync::Arc<Object>>, CheckError> {
    let nodes = lookup::objects(snapshot, "node", None, check.selector.as_ref())?;
    if nodes.is_empty() {
        Err(CheckError::Missing("no node matches the selector".into()))
    } else {
        Ok(nodes)
    }
}

pub fn labels<'a>(node: &'a Object, prefix: &str) -> BTreeMap<&'a str, &'a str> {
    let all = node.metadata()["labels"].as_object().into_iter().flatten();
    all.filter(|(key, _)| key.starts_with(prefix))
        .map(|(key, value)| (key.as_str(), text(value)))
        .collect()
}

pub fn judge(check: &NodeLabelsCheck, snapshot: &Snapshot) -> Result<Verdict, CheckError> {
    let (mut mismatches, mut seen) = (Vec::new(), Vec::new());
    for node in nodes(check, snapshot)? {
        let (name, labels) = (node.name(), labels(node, &check.prefix));
        let count = format!("{name} has {}", counted(labels.len(), "such label"));
        if check
            .count
            .is_some_and(|wanted| !wanted.admits(labels.len()))
        {
            let which = (!labels.is_empty()).then(|| format!(": {}", listed(labels.keys(), 5)));
            mismatches.push(format!("{count}{}", which.unwrap_or_default()));
        }
        for (key, wanted) in check
            .has
            .iter()
            .filter(|(key, wanted)| node.label(key) != wanted.as_deref())
        {
            mismatches.push(format!(
                "on {name}, {key} is {}, not {}",
                value(node.label(key)),
                value(wanted.as_deref())
            ));
        }
        seen.push(count);
    }
    Ok(verdict_of(mismatches, || listed(seen, 5)))
}

fn value(label: Option<&str>) -> String {
    label.map_or("absent".into(), |value| format!("{value:?}"))
}

pub fn expectation(check: &NodeLabelsCheck) -> String {
    let selector = check
        .selector
        .as_ref()
        .map(|selector| format!(" with {selector}"));
    let count = match check.count {
        None => "labels".into(),
        Some(Count::Exactly(0)) => "no label".into(),
        Some(count @ (Count::Exactly(1) | Count::AtLeast(1))) => format!("{count} label"),
        Some(count) => format!("{count} labels"),
    };
    let has = check
        .has
        .iter()
        .map(|(key, wanted)| format!("{key} {}", value(wanted.as_deref())));
    let has = (!check.has.is_empty()).then(|| format!(", with {}", listed(has, 8)));
    format!(
        "each node{} has {count} under {}{}",
        selector.unwrap_or_default(),
        check.prefix,
        has.unwrap_or_default()
    )
}
