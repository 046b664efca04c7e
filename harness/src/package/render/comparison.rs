//! Renders a chart again, to learn what it makes up and what it shares between namespaces.

use std::collections::BTreeMap;

use super::helm_template::Template;
use crate::deploy::RenderMode;
use crate::kube::{Id, Object, Snapshot, differences};
use crate::manifest::{Document, GeneratedField, Variation};
use crate::package::Rendered;

/// All are installs, so that what `.Release.IsUpgrade` decides is not taken for generated.
pub struct FurtherRenders {
    /// `None` where the action's own render is an install, and serves as the first.
    first: Option<Vec<Document>>,
    second: Vec<Document>,
    elsewhere: Option<Vec<Document>>,
    other_namespace: &'static str,
}

impl FurtherRenders {
    /// `mode` is that of the action's own render.
    pub async fn of(template: &Template<'_>, mode: RenderMode) -> Option<Self> {
        let namespace = &*template.installation.namespace;
        let other_namespace = if namespace == "second" {
            "third"
        } else {
            "second"
        };
        let look =
            |with_lookup, namespace| template.look(RenderMode::Install, with_lookup, namespace);
        let install = async || match look(false, namespace).await {
            None => look(true, namespace).await,
            rendered => rendered,
        };
        let first = async {
            match mode {
                RenderMode::Install => Some(None),
                RenderMode::Upgrade => install().await.map(Some),
            }
        };
        let (first, second, elsewhere) =
            tokio::join!(first, install(), look(false, other_namespace));
        Some(Self {
            first: first?,
            second: second?,
            elsewhere,
            other_namespace,
        })
    }

    pub fn compare(&self, rendered: &Rendered, now: &Snapshot) -> Variation {
        let documents = self.first.as_ref().unwrap_or(&rendered.contents.documents);
        let [first, second] = [documents, &self.second].map(|it| rendered.contents.parse(it, now));
        let claimed = |documents: &[Document], namespace| -> Vec<Id> {
            // Helm gives neither hooks nor what is in crds/ an owner.
            let owned = documents
                .iter()
                .filter(|it| it.hook.is_none() && !it.in_crds_folder);
            owned
                .map(|it| rendered.contents.id_in(namespace, it, now))
                .collect()
        };
        let elsewhere = claimed(
            self.elsewhere.as_deref().unwrap_or_default(),
            self.other_namespace,
        );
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
