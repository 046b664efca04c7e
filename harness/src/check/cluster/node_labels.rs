//! `nodeLabels: PREFIX`, judged on each node.

use std::collections::BTreeMap;
use std::sync::Arc;

use crate::check::subject::{Scope, State, Subject};
use crate::check::verdict::{optional, optional_list, verdict_of};
use crate::check::{CheckError, Result, lookup};
use crate::kube::{Object, PackageCrd, Snapshot, text};
use crate::record::Verdict;
use crate::scenario::{Count, NodeLabelsCheck};
use crate::wording::{counted, listed};

impl Subject for NodeLabelsCheck {
    fn scope(&self) -> Scope<'_> {
        Scope {
            kind: "node",
            ..Scope::default()
        }
    }

    fn expectation(&self) -> String {
        let selector = optional(" with ", self.selector.as_ref());
        let count = match self.count {
            None => "labels".into(),
            Some(Count::Exactly(0)) => "no label".into(),
            Some(count @ (Count::Exactly(1) | Count::AtLeast(1))) => format!("{count} label"),
            Some(count) => format!("{count} labels"),
        };
        let has = self.has.iter();
        let has = has.map(|(key, wanted)| format!("{key} {}", value(wanted.as_deref())));
        let has = optional_list(", with ", has, 8);
        format!("each node{selector} has {count} under {}{has}", self.prefix)
    }

    fn judge(&self, snapshot: &Snapshot, _: &[PackageCrd]) -> Result<Verdict> {
        let (mut mismatches, mut seen) = (Vec::new(), Vec::new());
        for node in nodes(self, snapshot)? {
            let (name, labels) = (node.name(), labels(node, &self.prefix));
            let count = format!("{name} has {}", counted(labels.len(), "such label"));
            if self.count.is_some_and(|count| !count.admits(labels.len())) {
                mismatches.push(count.clone() + &optional_list(": ", labels.keys(), 5));
            }
            for (key, wanted) in &self.has {
                let (actual, wanted) = (node.label(key), wanted.as_deref());
                if actual != wanted {
                    let (actual, wanted) = (value(actual), value(wanted));
                    mismatches.push(format!("on {name}, {key} is {actual}, not {wanted}"));
                }
            }
            seen.push(count);
        }
        Ok(verdict_of(mismatches, || listed(seen, 5)))
    }

    fn state(&self, snapshot: &Snapshot) -> Result<State> {
        let entry = |node: &Arc<Object>| {
            let labels = labels(node, &self.prefix).into_iter();
            (node.name().to_owned(), labels.collect())
        };
        Ok(nodes(self, snapshot)?.into_iter().map(entry).collect())
    }
}

fn nodes<'a>(check: &NodeLabelsCheck, snapshot: &'a Snapshot) -> Result<Vec<&'a Arc<Object>>> {
    match lookup::objects(snapshot, "node", None, check.selector.as_ref())? {
        nodes if nodes.is_empty() => {
            Err(CheckError::Missing("no node matches the selector".into()))
        }
        nodes => Ok(nodes),
    }
}

fn labels<'a>(node: &'a Object, prefix: &str) -> BTreeMap<&'a str, &'a str> {
    let all = node.metadata()["labels"].as_object().into_iter().flatten();
    all.filter(|(key, _)| key.starts_with(prefix))
        .map(|(key, value)| (key.as_str(), text(value)))
        .collect()
}

fn value(label: Option<&str>) -> String {
    label.map_or("absent".into(), |value| format!("{value:?}"))
}
