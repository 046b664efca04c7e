//! The keys of `patch`.

use crate::scenario::check::cluster_subject::kind_and_name;
use crate::scenario::define::*;
use crate::scenario::values::{Values, namespace, values};

define! {
    pub struct Patch {
        /// `KIND/NAME`.
        object: String = key("object", text(kind_and_name)).required(),
        /// The object's namespace. Default: `default`.
        namespace: Option<String> = key("namespace", text(namespace)),
        /// A JSON merge patch: `null` removes a field, and a list replaces the whole list.
        merge: Values = key("merge", values()).required(),
    }
}

impl Patch {
    pub(super) fn format() -> Format<Self> {
        let keys = Self::keys().then(|patch, fields, _| match patch.merge.is_empty() {
            true => fields.refuse("merge", "is empty, so it would change nothing"),
            false => Ok(()),
        });
        keys.in_map("`patch`")
    }
}
