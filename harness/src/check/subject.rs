//! What a subject on the cluster's objects must provide.

use std::sync::Arc;

use serde_json::{Map, Value};

use super::Result;
use crate::kube::{Object, PackageCrd, Snapshot, significant_part};
use crate::record::Verdict;
use crate::scenario::ObjectRef;

/// What a check saw, by the name of each node or the ID of each object.
pub type State = Map<String, Value>;

/// Where a check looks, as the scenario writes it.
#[derive(Default)]
pub struct Scope<'a> {
    pub kind: &'a str,
    pub namespace: Option<&'a str>,
    /// If the check names one.
    pub object: Option<&'a ObjectRef>,
    /// It can be true with no object at all.
    pub admits_none: bool,
    /// The verdict on a custom resource depends on its CRD too.
    pub reads_crds: bool,
}

pub trait Subject {
    fn scope(&self) -> Scope<'_>;

    fn expectation(&self) -> String;

    /// `packaged` are the CRDs of the package that `match` names.
    fn judge(&self, snapshot: &Snapshot, packaged: &[PackageCrd]) -> Result<Verdict>;

    /// Whether waiting cannot make the check true. When in doubt, it can.
    fn is_lost(&self, _: &Snapshot) -> bool {
        false
    }

    /// What `save` keeps, and `sameAs` compares.
    fn state(&self, snapshot: &Snapshot) -> Result<State>;

    /// Whether an object of the kind matters to the check.
    ///
    /// This and the next two only make `holds` and `throughout` faster. With their defaults, the
    /// check is judged again at each event of its kind.
    fn selects(&self, _: &Object) -> bool {
        true
    }

    /// Whether a selected object makes the check false by itself.
    fn rejects(&self, _: &Object, _: &Snapshot) -> bool {
        false
    }

    /// Whether the check is true with this many selected objects, at least one, if it rejects none.
    /// `None` if the count does not decide that.
    fn admits(&self, _count: usize) -> Option<bool> {
        None
    }
}

/// Each object's UID, and all of it but metadata and status.
pub fn state_of(objects: Vec<&Arc<Object>>) -> State {
    let entry = |object: &Arc<Object>| {
        // A Secret's values must be hashed before they can appear in a mismatch.
        let mut part = match object.id.kind() {
            "secret" => significant_part(object),
            _ => object.body.clone(),
        };
        if let Some(fields) = part.as_object_mut() {
            fields.retain(|key, _| !matches!(key.as_str(), "metadata" | "status" | "apiVersion"));
            fields.insert("uid".into(), object.uid().into());
        }
        (object.id.to_string(), part)
    };
    objects.into_iter().map(entry).collect()
}
