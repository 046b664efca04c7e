//! The keys of `apply` and `remove`.

use crate::kube::custom::ReadyCheck;
use crate::scenario::define::*;
use crate::scenario::paths::{Location, kustomization, locations};
use crate::scenario::values::{namespace, package_key, parsed};

define! {
    /// What `apply` and `remove` work on.
    pub struct Objects {
        from: ObjectSource = one_of("source", ObjectSource::variants()),
        /// The namespace for objects that name none.
        namespace: Option<String> = key("namespace", text(namespace)),
        /// Apply server-side. Default: false.
        server_side: bool = flag("serverSide", false),
        /// Apply only the Secrets, ConfigMaps, accounts, claims and classes that these packages name and do not make, and create their namespace.
        needed_by: Vec<String> = key("neededBy", package_key().many()).or_default(),
        /// From now on, each step lasts until the operator has dealt with the custom resources among them. Default: false.
        wait: bool = flag("wait", false),
        /// For `wait`, when such an object is ready, such as `condition=Ready` or `status.phase=Running`. Default: learnt from how it settles.
        ready: Option<ReadyCheck> = key("ready", text(parsed)),
    }

    #[derive(PartialEq)]
    pub enum ObjectSource {
        /// Files, folders or URLs.
        Files(Vec<Location>) = key("files", locations()).required(),
        /// A kustomization's folder or URL.
        Kustomize(Location) = key("kustomize", kustomization()).required(),
        /// The objects, as inline text.
        Inline(String) = key("manifest", text(manifest)).required(),
    }
}

impl Objects {
    pub fn new(from: ObjectSource, namespace: Option<String>) -> Self {
        Self {
            from,
            namespace,
            server_side: false,
            needed_by: Vec::new(),
            wait: false,
            ready: None,
        }
    }
}

pub(super) fn objects(what: &'static str) -> Format<Objects> {
    let format = Objects::keys().in_map_or_short(what);
    format.wrap(move |node, context, read| match node.written() {
        Some(text) if text.trim().contains('\n') => Err(node.error(format!(
            "{what} takes a path; put inline objects under `manifest`"
        ))),
        _ => read(node, context),
    })
}

fn manifest(node: &Node) -> Result<String> {
    match node.written() {
        Some(_) => node.non_blank(),
        None => Err(node.expected("text (write `manifest: |`)")),
    }
}
