//! `save` and `sameAs`.

use std::sync::Arc;

use serde_json::{Map, Value};

use super::{CheckError, crds, lookup, node_labels};
use crate::model::{Object, differences, significant_part};
use crate::scenario::ClusterSubject;

/// What a check saw, by the name of each node or the ID of each object.
#[derive(Clone, Debug)]
pub struct SavedState(Map<String, Value>);

impl SavedState {
    pub fn capture(
        subject: &ClusterSubject,
        snapshot: &crate::model::Snapshot,
    ) -> Result<Self, CheckError> {
        let objects = match subject {
            ClusterSubject::NodeLabels(check) => {
                let labels = |node: &Object| {
                    node_labels::labels(node, &check.prefix)
                        .into_iter()
                        .collect()
                };
                let nodes = node_labels::nodes(check, snapshot)?;
                return Ok(Self(
                    nodes
                        .iter()
                        .map(|node| (node.name().to_owned(), labels(node)))
                        .collect(),
                ));
            }
            ClusterSubject::Object(check) => lookup::named(snapshot, &check.object)?,
            ClusterSubject::Crds(check) => crds::matching(check, snapshot)?,
            ClusterSubject::Objects(check) => lookup::objects(
                snapshot,
                &check.kind,
                check.namespace.as_deref(),
                check.selector.as_ref(),
            )?,
        };
        Ok(Self(
            objects
                .into_iter()
                .map(|object| (object.id.to_string(), identity(object)))
                .collect(),
        ))
    }

    pub fn differences_from(&self, saved: &Self, name: &str) -> Vec<String> {
        let mut lines: Vec<String> = saved
            .0
            .keys()
            .filter(|key| !self.0.contains_key(*key))
            .map(|key| format!("{key} is gone"))
            .collect();
        for (key, now) in &self.0 {
            let Some(then) = saved.0.get(key) else {
                lines.push(format!("{key} is not in {name}"));
                continue;
            };
            let found = differences(now, then);
            lines.extend(
                found
                    .iter()
                    .map(|d| format!("{key}: {}", d.describe("now", &format!("in {name}")))),
            );
        }
        lines
    }
}

/// The UID, and all but metadata and status.
fn identity(object: &Arc<Object>) -> Value {
    // A Secret's values must be hashed before they can appear in a mismatch.
    let mut part = if object.id.kind() == "secret" {
        significant_part(object)
    } else {
        object.body.clone()
    };
    if let Some(fields) = part.as_object_mut() {
        fields.retain(|key, _| !matches!(key.as_str(), "metadata" | "status" | "apiVersion"));
        fields.insert("uid".into(), object.uid().into());
    }
    part
}
