//! What a step did to the cluster, and what it held afterwards.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::Id;
use crate::wording::shown_of;

const MAX_RECORDED_FIELDS: usize = 20;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum ChangeKind {
    Created,
    Changed,
    Removed,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Change {
    pub id: Id,
    pub change: ChangeKind,
    /// The ID with the part that a controller generated as `*`, where it has one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub stable_id: Option<Id>,
    /// The new `metadata.generation`, if the change raised it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub generation: Option<i64>,
    /// The field manager that wrote last, if `managedFields` records it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub manager: Option<String>,
    /// Who made the change, by the API server's audit log. Empty where that is unknown.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub actors: Vec<String>,
    /// The fields that changed; in the record, only the first. For node state, the path is the node's name.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub fields: Vec<FieldChange>,
    /// How many fields changed, listed or not.
    #[serde(default)]
    pub field_count: usize,
}

impl Change {
    pub fn new(id: &Id, change: ChangeKind, by: Option<&str>, fields: Vec<FieldChange>) -> Self {
        Self {
            id: id.clone(),
            change,
            stable_id: None,
            generation: None,
            manager: by.map(str::to_owned),
            actors: Vec::new(),
            field_count: fields.len(),
            fields,
        }
    }

    /// As it is recorded for people to read. Checks and rules judge the whole.
    pub fn abridged(&self) -> Self {
        let mut change = self.clone();
        let shown = shown_of(self.fields.len(), MAX_RECORDED_FIELDS);
        change.fields.truncate(shown);
        change
    }
}

/// Values are compact JSON, truncated when long; `None` means that the field was not there.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct FieldChange {
    pub path: String,
    pub before: Option<String>,
    pub after: Option<String>,
}

impl FieldChange {
    /// `path is X in the cluster and Y in the package`, given names for the two sides.
    pub fn describe(&self, before: &str, after: &str) -> String {
        let [was, is] = [&self.before, &self.after].map(|it| it.as_deref().unwrap_or("absent"));
        format!("{} is {was} {before} and {is} {after}", self.path)
    }
}

/// Something that is in the cluster now and was not at the baseline.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Leftover {
    pub id: Id,
    /// The name of the step in which it appeared.
    pub step: String,
    pub manager: Option<String>,
}

/// The counts of one inventory.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct InventorySummary {
    pub objects: usize,
    pub kinds: usize,
    /// Every CRD's generation, by name.
    pub crds: BTreeMap<String, i64>,
    /// How many label keys the nodes have gained since the baseline, by prefix.
    pub node_labels: BTreeMap<String, usize>,
    /// Why a kind or group could not be read, by its name.
    pub unreadable: BTreeMap<String, String>,
}
