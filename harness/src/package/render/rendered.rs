//! A package's manifests, for one set of values.

use std::collections::{BTreeMap, BTreeSet};
use std::ffi::OsString;
use std::iter::once;
use std::path::PathBuf;
use std::sync::Arc;

use crate::kube::{
    HookPhase, Id, Kind, KindKey, Object, PackageCrd, PlannedHook, Snapshot, differences,
};
use crate::manifest::{Declared, Document, Installation, Renders};
use crate::package::Files;
use crate::package::helm::flags::HelmFlags;
use crate::record::Via;
use crate::scenario::{Deploy, HelmFlag, Values};

#[derive(Debug)]
pub struct Rendered {
    /// The package's key.
    pub key: String,
    pub installation: Installation,
    pub crds: Vec<PackageCrd>,
    pub via: Via,
    pub values: StepValues,
    pub chart: Option<ChartInput>,
    /// In the order of installation.
    pub documents: Vec<Document>,
    /// The chart did not render, so `documents` are only those of its `crds/` folders.
    pub is_partial: bool,
    pub fails_to_render: bool,
    pub name: String,
    /// Helm does not know of these, so kindwalk runs them on both routes.
    pub file_hooks: Vec<Document>,
    /// Whether each kind that the package's CRDs define is namespaced.
    pub scopes: BTreeMap<KindKey, bool>,
    /// See [`Declared`] for the rest.
    pub manifests: Arc<BTreeMap<Id, Object>>,
    pub renders: Option<Arc<Renders>>,
    pub version: Option<String>,
    pub is_previous: bool,
    pub is_prerequisite: bool,
}

/// What a step sets on top of the package's own values.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct StepValues {
    pub inline: Values,
    /// Those of its `helmArgs` that change the render.
    pub flags: Vec<String>,
}

impl StepValues {
    pub fn of(deploy: &Deploy) -> Self {
        Self {
            inline: deploy.values.clone(),
            flags: render_flags(&deploy.helm_args),
        }
    }
}

pub fn render_flags(flags: &[HelmFlag]) -> Vec<String> {
    HelmFlag::words(flags.iter().filter(|it| it.changes_render()))
}

#[derive(Clone, Debug)]
pub struct ChartInput {
    pub path: PathBuf,
    pub values_files: Vec<PathBuf>,
    pub set: Vec<String>,
    /// The `helmArgs` that change the render: the package's, then the step's.
    pub render_flags: Vec<String>,
    pub other_flags: HelmFlags,
}

impl ChartInput {
    pub fn arguments(&self, files: &Files) -> Vec<OsString> {
        let values = self.values_files.iter();
        let values = values.flat_map(|file| files.flag("--values", file));
        once(files.argument(&self.path).into())
            .chain(values)
            .chain(self.set.iter().flat_map(|it| ["--set".into(), it.into()]))
            .chain(self.render_flags.iter().map(OsString::from))
            .collect()
    }
}

impl Rendered {
    pub fn namespace(&self) -> &str {
        &self.installation.namespace
    }

    /// Whether an install makes nothing. Tests do not count, and a partial render cannot tell.
    pub fn is_empty(&self) -> bool {
        let is_test = |it: &Document| {
            it.hook
                .as_ref()
                .is_some_and(|it| it.phases == [HookPhase::Test])
        };
        !self.is_partial && self.with_file_hooks().all(is_test)
    }

    pub fn crd_documents(&self) -> impl Iterator<Item = &Document> {
        self.without_hooks().filter(|document| document.is_crd())
    }

    /// The documents that are neither CRDs nor hooks.
    pub fn objects(&self) -> impl Iterator<Item = &Document> {
        self.without_hooks().filter(|document| !document.is_crd())
    }

    fn without_hooks(&self) -> impl Iterator<Item = &Document> {
        self.documents.iter().filter(|it| it.hook.is_none())
    }

    fn with_file_hooks(&self) -> impl Iterator<Item = &Document> {
        self.documents.iter().chain(&self.file_hooks)
    }

    pub fn object_ids(&self, now: &Snapshot) -> impl Iterator<Item = Id> {
        self.objects().map(|document| self.id_of(document, now))
    }

    pub fn id_of(&self, document: &Document, now: &Snapshot) -> Id {
        self.id_in(self.namespace(), document, now)
    }

    pub fn id_in(&self, namespace: &str, document: &Document, now: &Snapshot) -> Id {
        identify(document, namespace, &self.scopes, now)
    }

    /// The documents of this render or of another, without the CRDs.
    pub fn parse<'a>(
        &self,
        documents: impl IntoIterator<Item = &'a Document>,
        now: &Snapshot,
    ) -> BTreeMap<Id, Object> {
        let parse = |document: &Document| {
            let id = self.id_of(document, now);
            Some((
                id.clone(),
                Object::from_manifest(id, document.value().ok()?),
            ))
        };
        let documents = documents.into_iter().filter(|it| !it.is_crd());
        documents.filter_map(parse).collect()
    }

    /// This needs a snapshot, since only the cluster knows whether a kind is namespaced.
    pub fn declared(&self, now: &Snapshot) -> Declared {
        let hooks = self.with_file_hooks().flat_map(|document| {
            let phases = document.hook.iter().flat_map(|hook| &hook.phases);
            phases.map(|&phase| PlannedHook {
                id: self.id_of(document, now),
                phase,
            })
        });
        // Without a render, a missing CRD may belong to a subchart that is disabled.
        let crds = self.crds.iter();
        let crds = crds.filter(|crd| !self.is_partial || now.get(&crd.id).is_some());
        Declared {
            package: self.key.clone(),
            name: self.name.clone(),
            fails_to_render: self.fails_to_render,
            values: self.values.inline.clone(),
            helm_args: self.values.flags.clone(),
            installation: self.installation.clone(),
            crds: crds.cloned().collect(),
            objects: self.object_ids(now).collect(),
            hooks: hooks.collect(),
            manifests: self.manifests.clone(),
            renders: self.renders.clone(),
            version: self.version.clone(),
            is_previous: self.is_previous,
            is_prerequisite: self.is_prerequisite,
        }
    }

    /// The version that most of its objects are labelled with.
    pub fn labelled_version(&self) -> Option<String> {
        let mut counts = BTreeMap::<_, usize>::new();
        for version in self
            .manifests
            .values()
            .filter_map(|it| it.label("app.kubernetes.io/version"))
        {
            *counts.entry(version).or_default() += 1;
        }
        let (version, _) = counts.into_iter().max_by_key(|(_, count)| *count)?;
        Some(version.to_owned())
    }
}

/// `None` if either document cannot be parsed.
pub fn differing_paths(a: &Document, b: &Document) -> Option<BTreeSet<String>> {
    let (a, b) = (a.value().ok()?, b.value().ok()?);
    Some(differences(&a, &b).iter().map(|it| it.path()).collect())
}

/// The ID that a document gets when it is applied in `namespace`. A generated name ends in `*`.
pub fn identify(
    document: &Document,
    namespace: &str,
    scopes: &BTreeMap<KindKey, bool>,
    now: &Snapshot,
) -> Id {
    let key = Kind::key_of(&document.group, &document.kind);
    let served = now.store(&key).map(|store| store.kind.namespaced);
    let is_namespaced = served.or(scopes.get(&key).copied()).unwrap_or(true);
    let namespace = document.namespace.as_deref().unwrap_or(namespace);
    let suffix = if document.generated { "*" } else { "" };
    let name = format!("{}{suffix}", document.name);
    Id::new(&key, is_namespaced.then_some(namespace), &name)
}
