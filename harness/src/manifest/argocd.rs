//! A package's documents as Argo CD takes them.

use indexmap::IndexMap;

use super::{Document, Installation, ManifestError, Scopes};
use crate::kube::argocd::{self, TRACKING_ID};

/// Of the kinds that its default settings exclude, those that packages have.
const EXCLUDED_KINDS: [&str; 4] = [
    "endpoints",
    "endpointslice",
    "lease",
    "certificatesigningrequest",
];

pub struct Application {
    /// Each has the application's tracking ID. A CRD gets one only if it names a namespace.
    pub documents: Vec<Document>,
    pub excluded: Vec<Document>,
}

impl Application {
    /// Left out are skipped objects, hooks that it never runs, and all but the last of an object's copies.
    pub fn new(
        documents: Vec<Document>,
        installation: &Installation,
        scopes: &impl Scopes,
    ) -> Result<Self, ManifestError> {
        let (mut kept, mut excluded) = (IndexMap::new(), Vec::new());
        for (position, mut document) in documents.into_iter().enumerate() {
            if EXCLUDED_KINDS.contains(&&*document.kind_key()) {
                excluded.push(document);
                continue;
            }
            let body = document.value()?;
            let annotations = &body["metadata"]["annotations"];
            let is_skipped = argocd::is_skipped(annotations);
            if document.is_crd() && document.namespace.is_none() {
                document.hook = argocd::hook(annotations);
            } else {
                document = tracked(&document, body, installation)?;
            }
            let id = document.id_in(&installation.namespace, scopes);
            kept.insert(
                (id, document.generated.then_some(position)),
                (document, is_skipped),
            );
        }
        let runs = |it: &Document| it.hook.as_ref().is_none_or(|hook| !hook.phases.is_empty());
        let kept = kept
            .into_values()
            .filter(|(it, is_skipped)| !is_skipped && runs(it));
        Ok(Self {
            documents: kept.map(|it| it.0).collect(),
            excluded,
        })
    }
}

/// The document with `body` in place of its own, and with the application's tracking ID.
pub fn tracked(
    document: &Document,
    mut body: serde_json::Value,
    installation: &Installation,
) -> Result<Document, ManifestError> {
    let id = argocd::tracking_id(&installation.application(), &body, &installation.namespace);
    let annotations = &mut body["metadata"]["annotations"];
    let is_text = |all: &serde_json::Map<_, _>| all.values().all(serde_json::Value::is_string);
    if !annotations.is_null() && !annotations.as_object().is_some_and(is_text) {
        let why = format!(
            "Argo CD cannot read the {} {}, since one of its annotations is null or no text; quote each value",
            document.kind, document.name
        );
        return Err(ManifestError::new(&document.origin, why));
    }
    annotations[TRACKING_ID] = id.into();
    document.with_body(&body)
}
