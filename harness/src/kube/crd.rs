//! A package's CRDs, compared with the cluster's.

use std::sync::Arc;

use serde_json::Value;

use super::{Difference, Id, Snapshot, differences};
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
        let mut live = match snapshot.get(&self.id) {
            None => return CrdState::Missing,
            Some(live) if *live.spec() == *self.spec => return CrdState::Matches,
            Some(live) => live.spec().clone(),
        };
        remove_ca_bundle(&mut live);
        let mut fields = differences(&live, &self.spec);
        fields.sort_by_key(|it| it.is_documentation());
        let describe = |it: &Difference| it.describe("in the cluster", "in the package");
        match Vec::from_iter(fields.iter().map(|it| format!("spec.{}", describe(it)))) {
            fields if fields.is_empty() => CrdState::Matches,
            fields => CrdState::Differs(fields),
        }
    }

    /// What is wrong with it, in one line.
    pub fn describe_mismatch(&self, snapshot: &Snapshot) -> Option<String> {
        match self.state_in(snapshot) {
            CrdState::Matches => None,
            CrdState::Missing => Some(format!("{} is missing", self.name())),
            CrdState::Differs(fields) => {
                let (count, first) = (counted(fields.len(), "field"), fields.first()?);
                Some(format!("{} differs in {count}; {first}", self.name()))
            }
        }
    }
}

/// A conversion webhook's certificate is injected after the install.
pub fn remove_ca_bundle(spec: &mut Value) {
    if let Some(Value::Object(config)) = spec.pointer_mut("/conversion/webhook/clientConfig") {
        config.remove("caBundle");
    }
}
