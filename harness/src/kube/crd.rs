//! A package's CRDs, compared with the cluster's.

use std::sync::Arc;

use serde_json::Value;

use super::{Id, Snapshot, differences};
use crate::wording::counted;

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
    pub fn new(name: &str, mut spec: Value) -> Self {
        remove_ca_bundle(&mut spec);
        Self {
            id: Id::new("crd", None, name),
            spec: Arc::new(spec),
        }
    }

    pub fn name(&self) -> &str {
        self.id.rest()
    }

    pub fn spec(&self) -> &Value {
        &self.spec
    }

    pub fn state_in(&self, snapshot: &Snapshot) -> CrdState {
        match snapshot.get(&self.id) {
            None => CrdState::Missing,
            Some(live) if *live.spec() == *self.spec => CrdState::Matches,
            Some(live) => {
                let mut live = live.spec().clone();
                remove_ca_bundle(&mut live);
                let mut fields = differences(&live, &self.spec);
                fields.sort_by_key(|it| it.is_documentation());
                let fields: Vec<String> = fields
                    .iter()
                    .map(|d| format!("spec.{}", d.describe("in the cluster", "in the package")))
                    .collect();
                match fields[..] {
                    [] => CrdState::Matches,
                    _ => CrdState::Differs(fields),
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
pub fn remove_ca_bundle(spec: &mut Value) {
    if let Some(Value::Object(config)) = spec.pointer_mut("/conversion/webhook/clientConfig") {
        config.remove("caBundle");
    }
}
