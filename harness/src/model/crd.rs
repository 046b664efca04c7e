//! A package's CRDs, held against the cluster's.

use std::sync::Arc;

use serde_json::Value;

use super::{Id, Snapshot, counted, differences};

#[derive(Clone, Debug)]
pub struct PackageCrd {
    pub id: Id,
    /// As the server would store it, with its defaults.
    spec: Arc<Value>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum CrdState {
    Matches,
    Missing,
    /// One sentence per field.
    Differs(Vec<String>),
}

impl PackageCrd {
    pub fn new(name: &str, spec: Value) -> Self {
        Self {
            id: Id::new("crd", None, name),
            spec: Arc::new(without_ca_bundle(spec)),
        }
    }

    pub fn name(&self) -> &str {
        self.id.rest()
    }

    pub fn state_in(&self, snapshot: &Snapshot) -> CrdState {
        match snapshot.get(&self.id) {
            None => CrdState::Missing,
            Some(live) if *live.spec() == *self.spec => CrdState::Matches,
            Some(live) => {
                let live = without_ca_bundle(live.spec().clone());
                let found = differences(&live, &self.spec);
                let words = found
                    .iter()
                    .map(|d| format!("spec.{}", d.describe("in the cluster", "in the package")));
                if found.is_empty() {
                    CrdState::Matches
                } else {
                    CrdState::Differs(words.collect())
                }
            }
        }
    }

    /// What is wrong with it, in one line.
    pub fn describe_mismatch(&self, snapshot: &Snapshot) -> Option<String> {
        match self.state_in(snapshot) {
            CrdState::Matches => None,
            CrdState::Missing => Some(format!("{} is missing", self.name())),
            CrdState::Differs(fields) => Some(format!(
                "{} differs in {}; {}",
                self.name(),
                counted(fields.len(), "field"),
                fields.first().map_or("", String::as_str)
            )),
        }
    }
}

/// A conversion webhook's certificate is injected after the install.
fn without_ca_bundle(mut spec: Value) -> Value {
    if let Some(Value::Object(config)) = spec.pointer_mut("/conversion/webhook/clientConfig") {
        config.remove("caBundle");
    }
    spec
}
