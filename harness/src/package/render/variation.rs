//! Renders a chart again, to learn what it makes up and what it shares between namespaces.

use std::collections::{BTreeMap, BTreeSet};

use super::rendered::Rendered;
use super::renderer::{RenderMode, RenderRequest, Renderer};
use crate::kube::{Id, Object, differences};
use crate::manifest::{Document, GeneratedField, Scopes, Variation};

/// All are installs, so that what `.Release.IsUpgrade` decides is not taken for generated.
pub struct FurtherRenders {
    /// `None` where the action's own render is an install, and serves as the first.
    first: Option<Vec<Document>>,
    second: Vec<Document>,
    elsewhere: Vec<Document>,
    other_namespace: &'static str,
}

impl FurtherRenders {
    /// `own` is the action's render. With `may_look_up`, one that fails is tried again with `lookup`.
    pub async fn of(
        renderer: &Renderer<'_>,
        own: RenderRequest<'_>,
        may_look_up: bool,
    ) -> Option<Self> {
        let (mut here, mut elsewhere) = (own, own);
        let other_namespace = match own.namespace {
            "second" => "third",
            _ => "second",
        };
        (here.mode, elsewhere.mode) = (RenderMode::Install, RenderMode::Install);
        elsewhere.namespace = other_namespace;
        let install = async || match renderer.query(here).await {
            Err(_) if may_look_up => renderer.query(here.with_lookup()).await.ok(),
            documents => documents.ok(),
        };
        let first = async {
            match own.mode {
                RenderMode::Install => Some(None),
                RenderMode::Upgrade => install().await.map(Some),
            }
        };
        let (first, second, elsewhere) = tokio::join!(first, install(), renderer.query(elsewhere));
        Some(Self {
            first: first?,
            second: second?,
            elsewhere: elsewhere.unwrap_or_default(),
            other_namespace,
        })
    }

    pub fn compare(&self, rendered: &Rendered, served: &impl Scopes) -> Variation {
        let documents = self.first.as_ref().unwrap_or(&rendered.contents.documents);
        let [first, second] =
            [documents, &self.second].map(|it| rendered.contents.parse(it, served));
        let claimed = |documents: &[Document], namespace| -> Vec<Id> {
            // Helm gives neither hooks nor what is in crds/ an owner.
            let owned = documents
                .iter()
                .filter(|it| it.hook.is_none() && !it.in_crds_folder);
            owned
                .map(|it| rendered.contents.id_in(namespace, it, served))
                .collect()
        };
        let elsewhere = claimed(&self.elsewhere, self.other_namespace);
        let here = claimed(documents, rendered.namespace()).into_iter();
        let only_first = first
            .values()
            .filter(|it| !it.is_hook() && !second.contains_key(&it.id));
        Variation {
            generated: generated_fields(&first, &second),
            generated_names: only_first.map(|it| it.id.clone()).collect(),
            shared_between_namespaces: here.filter(|id| elsewhere.contains(id)).collect(),
        }
    }
}

fn generated_fields(
    first: &BTreeMap<Id, Object>,
    second: &BTreeMap<Id, Object>,
) -> Vec<GeneratedField> {
    let pairs = first
        .iter()
        .filter_map(|(id, a)| Some((id, a, second.get(id)?)));
    let fields = pairs.flat_map(|(id, a, b)| {
        differences(&a.body, &b.body)
            .into_iter()
            .map(|difference| GeneratedField {
                id: id.clone(),
                path: difference.path(),
                secret_key: match (id.kind(), &difference.keys()[..]) {
                    ("secret", ["data" | "stringData", key]) => Some((*key).to_owned()),
                    _ => None,
                },
            })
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
