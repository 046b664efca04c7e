//! What a subject on the cluster's objects must provide.

use std::sync::Arc;

use serde_json::{Map, Value};

use super::Result;
use crate::kube::{Object, PackageCrd, Snapshot, significant_part};
use crate::record::Verdict;
use crate::scenario::ObjectRef;

/// What a check saw, by the name of each node or the ID of each object.
pub type State = Map<String, Value>;

pub trait Subject {
    /// The kind that the check is about, as the scenario writes it.
    fn kind(&self) -> &str;

    fn expectation(&self) -> String;

    /// The namespace that it looks in, as the scenario writes it.
    fn namespace(&self) -> Option<&str> {
        None
    }

    /// Whether it can be true with no object at all.
    fn admits_none(&self) -> bool {
        false
    }

    /// Whether the verdict on a custom resource depends on its CRD too.
    fn reads_crds(&self) -> bool {
        false
    }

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

    /// The object, if the check names one.
    fn named_object(&self) -> Option<&ObjectRef> {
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
