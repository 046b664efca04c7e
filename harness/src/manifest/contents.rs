//! A package's documents, read as its objects, hooks and CRDs. That needs no cluster.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::{
    Declared, Document, Installation, ManifestError, Scopes, hooks_in_order, sort_for_install,
};
use crate::kube::{HookPhase, Id, Kind, KindKey, Object, PackageCrd, PlannedHook, text};

/// A cluster learns of new kinds as a walk goes on, so each method that gives IDs takes those `served` then.
#[derive(Debug)]
pub struct Contents {
    /// In the order of installation.
    pub documents: Vec<Document>,
    /// Helm does not know of these, so kindwalk runs them on every route.
    pub file_hooks: Vec<Document>,
    /// As they are written, until a server has added its defaults.
    pub crds: Vec<PackageCrd>,
    /// The objects and the hooks.
    pub manifests: Arc<BTreeMap<Id, Object>>,
    pub installation: Installation,
    /// Of the kinds that its CRDs define.
    own_scopes: BTreeMap<KindKey, bool>,
}

impl Contents {
    pub fn new(
        mut documents: Vec<Document>,
        file_hooks: Vec<Document>,
        installation: &Installation,
        served: &impl Scopes,
    ) -> Result<Self, ManifestError> {
        sort_for_install(&mut documents);
        let mut contents = Self {
            documents,
            file_hooks,
            crds: Vec::new(),
            manifests: Arc::default(),
            installation: installation.clone(),
            own_scopes: BTreeMap::new(),
        };
        let crds = contents.crd_documents().map(Document::value);
        for mut crd in crds.collect::<Result<Vec<_>, _>>()? {
            let spec = crd["spec"].take();
            let kind = Kind::key_of(text(&spec["group"]), text(&spec["names"]["kind"]));
            let is_namespaced = spec["scope"] == "Namespaced";
            contents.own_scopes.insert(kind, is_namespaced);
            let name = text(&crd["metadata"]["name"]);
            contents.crds.push(PackageCrd::new(name, spec));
        }
        contents.manifests = Arc::new(contents.parse(contents.with_file_hooks(), served));
        Ok(contents)
    }

    /// All that the documents say. The caller adds what it knows of the package, such as its key.
    pub fn declared(&self, served: &impl Scopes) -> Declared {
        let hooks = self.with_file_hooks().flat_map(|document| {
            let phases = document.hook.iter().flat_map(|hook| &hook.phases);
            phases.map(|&phase| PlannedHook {
                id: self.id_of(document, served),
                phase,
            })
        });
        Declared {
            installation: self.installation.clone(),
            crds: self.crds.clone(),
            objects: self.object_ids(served).collect(),
            hooks: hooks.collect(),
            manifests: self.manifests.clone(),
            ..Declared::default()
        }
    }

    /// In the order in which they run: those of the documents, then the files'.
    pub fn hooks(&self, phase: HookPhase) -> Vec<&Document> {
        let both = [&self.documents, &self.file_hooks];
        both.map(|it| hooks_in_order(it, phase)).concat()
    }

    pub fn has_only_tests(&self) -> bool {
        let mut hooks = self.with_file_hooks().map(|it| it.hook.as_ref());
        hooks.all(|hook| hook.is_some_and(|it| it.phases == [HookPhase::Test]))
    }

    pub fn crd_documents(&self) -> impl Iterator<Item = &Document> {
        self.without_hooks().filter(|document| document.is_crd())
    }

    /// The documents that are neither CRDs nor hooks.
    pub fn objects(&self) -> impl Iterator<Item = &Document> {
        self.without_hooks().filter(|document| !document.is_crd())
    }

    pub fn object_ids(&self, served: &impl Scopes) -> impl Iterator<Item = Id> {
        self.objects().map(|document| self.id_of(document, served))
    }

    pub fn id_of(&self, document: &Document, served: &impl Scopes) -> Id {
        self.id_in(&self.installation.namespace, document, served)
    }

    pub fn id_in(&self, namespace: &str, document: &Document, served: &impl Scopes) -> Id {
        match served.is_namespaced(&document.kind_key()) {
            Some(_) => document.id_in(namespace, served),
            None => document.id_in(namespace, &self.own_scopes),
        }
    }

    /// Its own documents or those of another render, without the CRDs.
    pub fn parse<'a>(
        &self,
        documents: impl IntoIterator<Item = &'a Document>,
        served: &impl Scopes,
    ) -> BTreeMap<Id, Object> {
        let parse = |document: &Document| {
            let (id, body) = (self.id_of(document, served), document.value().ok()?);
            Some((id.clone(), Object::from_manifest(id, body)))
        };
        let documents = documents.into_iter().filter(|it| !it.is_crd());
        documents.filter_map(parse).collect()
    }

    /// Its objects and CRDs, without the hooks.
    pub fn lasting(&self, served: &impl Scopes) -> Vec<Object> {
        let parse = |it: &Document| {
            Some(Object::from_manifest(
                self.id_of(it, served),
                it.value().ok()?,
            ))
        };
        self.without_hooks().filter_map(parse).collect()
    }

    /// The version that most of its objects are labelled with.
    pub fn labelled_version(&self) -> Option<String> {
        let mut counts = BTreeMap::<_, usize>::new();
        let manifests = self.manifests.values();
        for version in manifests.filter_map(|it| it.label("app.kubernetes.io/version")) {
            *counts.entry(version).or_default() += 1;
        }
        let (version, _) = counts.into_iter().max_by_key(|(_, count)| *count)?;
        Some(version.to_owned())
    }

    fn without_hooks(&self) -> impl Iterator<Item = &Document> {
        self.documents.iter().filter(|it| it.hook.is_none())
    }

    fn with_file_hooks(&self) -> impl Iterator<Item = &Document> {
        self.documents.iter().chain(&self.file_hooks)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::manifest::split;

    #[test]
    fn rendered_text_declares_objects_hooks_and_crds() {
        let text = "
{apiVersion: shop.test/v1, kind: Site, metadata: {name: blog}}
---
{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRole, metadata: {name: reader}}
---
{apiVersion: v1, kind: Service, metadata: {name: web}}
---
{apiVersion: batch/v1, kind: Job, metadata: {name: seed, annotations: {helm.sh/hook: post-install}}}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: sites.shop.test}
spec: {group: shop.test, names: {kind: Site}, scope: Cluster}";
        let documents = split(format!("---{text}").as_bytes(), "m.yaml").unwrap();
        let installation = Installation {
            release: "app".into(),
            namespace: "shop".into(),
        };
        let served = BTreeMap::from([("clusterrole".into(), false)]);
        let contents = Contents::new(documents, Vec::new(), &installation, &served).unwrap();
        let declared = contents.declared(&served);
        let objects = [
            "clusterrole/reader",
            "service/shop/web",
            "site.shop.test/blog",
        ];
        assert_eq!(declared.objects, objects.map(Id::from).into());
        let hooks = Vec::from_iter(declared.hooks.iter().map(|it| (it.id.clone(), it.phase)));
        assert_eq!(hooks, [("job/shop/seed".into(), HookPhase::PostInstall)]);
        assert!(declared.has_crd(&"crd/sites.shop.test".into()));
        assert_eq!(declared.manifests.len(), 4);
    }
}
