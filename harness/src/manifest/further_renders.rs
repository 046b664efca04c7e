//! Compares renders of one chart, to learn what it makes up and what it shares between namespaces.

use std::collections::BTreeSet;

use super::{Contents, Document, GeneratedField, Scopes, Variation};
use crate::kube::{Id, Object, differences};

/// All are installs, so that what `.Release.IsUpgrade` decides is not taken for generated.
pub struct FurtherRenders {
    /// `None` where the package's own render is an install, and serves as the first.
    pub first: Option<Vec<Document>>,
    pub second: Vec<Document>,
    /// Empty if the chart does not render there.
    pub elsewhere: Vec<Document>,
    pub other_namespace: &'static str,
}

impl FurtherRenders {
    pub fn variation(&self, own: &Contents, served: &impl Scopes) -> Variation {
        let documents = self.first.as_ref().unwrap_or(&own.documents);
        let [first, second] = [documents, &self.second].map(|it| own.parse(it, served));
        // Helm gives neither hooks nor what is in crds/ an owner.
        let is_owned = |it: &&Document| it.hook.is_none() && !it.in_crds_folder;
        let claimed = |documents: &[Document], namespace| -> BTreeSet<Id> {
            let owned = documents.iter().filter(is_owned);
            owned.map(|it| own.id_in(namespace, it, served)).collect()
        };
        let here = claimed(documents, &own.installation.namespace);
        let mut variation = Variation {
            shared_between_namespaces: &here & &claimed(&self.elsewhere, self.other_namespace),
            ..Variation::default()
        };
        for (id, object) in first {
            match second.get(&id) {
                Some(again) => {
                    variation.generated.extend(generated_fields(&object, again));
                    variation
                        .installed
                        .extend((!object.is_hook() && id.kind() != "crd").then_some(id));
                }
                None if object.is_hook() => variation.generated_hooks.extend([id]),
                None => variation.generated_names.extend([id]),
            }
        }
        variation
    }
}

fn generated_fields(first: &Object, second: &Object) -> Vec<GeneratedField> {
    let differences = differences(&first.body, &second.body).into_iter();
    let fields = differences.map(|difference| GeneratedField {
        id: first.id.clone(),
        path: difference.path(),
        secret_key: match (first.id.kind(), &difference.keys()[..]) {
            ("secret", ["data" | "stringData", key]) => Some((*key).to_owned()),
            _ => None,
        },
    });
    fields.collect()
}

/// Whether `new` differs from `old` in more than generated values. Those are the fields at which
/// it differs from `repeated`, a second render with the same inputs.
pub fn differs_beyond_generated(old: &[Document], new: &[Document], repeated: &[Document]) -> bool {
    let is_same = |((old, new), repeated): ((&Document, &Document), &Document)| {
        old.text == new.text
            || (differing_paths(old, new).zip(differing_paths(new, repeated)))
                .is_some_and(|(changed, generated)| changed.is_subset(&generated))
    };
    old.len() != new.len()
        || new.len() != repeated.len()
        || !old.iter().zip(new).zip(repeated).all(is_same)
}

/// `None` if either document cannot be parsed.
fn differing_paths(a: &Document, b: &Document) -> Option<BTreeSet<String>> {
    let (a, b) = (a.value().ok()?, b.value().ok()?);
    Some(differences(&a, &b).iter().map(|it| it.path()).collect())
}
