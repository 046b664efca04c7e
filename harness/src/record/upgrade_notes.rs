//! What an upgrade changes for a package's users.

use serde::{Deserialize, Serialize};

use crate::kube::Id;

/// What one comparison of two versions showed.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct UpgradeNotes {
    pub upgrade: Upgrade,
    pub compared: Compared,
    pub notes: Vec<UpgradeNote>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Upgrade {
    pub release: String,
    pub from: Option<String>,
    pub to: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Compared {
    Values,
    Manifests,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct UpgradeNote {
    pub kind: NoteKind,
    /// Whole sentences, with keys in backticks.
    pub text: String,
    /// The keys or the objects. A line for a subtree has each of its keys.
    pub subjects: Vec<Id>,
    /// All of a list that `text` cuts short.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub details: Vec<String>,
    /// The values that the package was given have one of its keys.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub in_your_values: bool,
}

/// In the order in which a report lists them: first what stops an upgrade or breaks clients.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum NoteKind {
    KubeVersion,
    MajorVersion,
    /// A major version works on the data in a claim.
    StoredData,
    Storage,
    Workload,
    ServicePort,
    Crd,
    ValueRenamed,
    ValueRetyped,
    ValueRemoved,
    ObjectRemoved,
    DefaultChanged,
    PodSecurity,
    Deprecated,
    ObjectAdded,
    Rights,
}

impl UpgradeNote {
    pub fn new(kind: NoteKind, text: String, subjects: impl IntoIterator<Item = Id>) -> Self {
        Self {
            kind,
            text,
            subjects: subjects.into_iter().collect(),
            details: Vec::new(),
            in_your_values: false,
        }
    }
}
