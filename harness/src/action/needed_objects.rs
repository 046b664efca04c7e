//! `apply` with `neededBy`: those of the user's objects that must be there before a package can start.

use std::collections::BTreeSet;
use std::sync::Arc;

use serde_json::Value;

use crate::kube::{Id, Snapshot};
use crate::manifest::Document;
use crate::package::Rendered;

/// Those that a package names and none of them makes.
pub fn needed<'a>(
    documents: &'a [Document],
    ids: &[Id],
    packages: &[Arc<Rendered>],
    now: &Snapshot,
) -> Vec<(&'a Document, Id)> {
    let declared = Vec::from_iter(packages.iter().map(|it| it.declared(now)));
    let mut named = BTreeSet::new();
    let manifests = declared.iter().flat_map(|it| it.manifests.values());
    manifests.for_each(|it| add_names(it.spec(), &mut named));
    // A chart that looks for a Secret does not render without it.
    let is_blind = declared.iter().any(|it| it.fails_to_render);
    let is_needed = |document: &Document, id: &Id| {
        document.may_hold_up_a_pod()
            && (is_blind || named.contains(id.name()))
            && declared.iter().all(|it| !it.includes(id))
    };
    let all = documents.iter().zip(ids.iter().cloned());
    all.filter(|(document, id)| is_needed(document, id))
        .collect()
}

/// The texts of the fields whose own names say that they name something.
fn add_names<'a>(value: &'a Value, names: &mut BTreeSet<&'a str>) {
    match value {
        Value::Object(fields) => {
            for (field, inner) in fields {
                let is_a_name =
                    regex::regex!("(?i)(name|secret|account|configmap|ref)$").is_match(field);
                names.extend(inner.as_str().filter(|_| is_a_name));
                add_names(inner, names);
            }
        }
        Value::Array(items) => items.iter().for_each(|it| add_names(it, names)),
        _ => {}
    }
}
