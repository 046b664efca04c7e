//! What a rendered package declares, as far as findings need to know.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use super::versions::announces_a_break;
use crate::kube::argocd::IgnoredDifferences;
use crate::kube::{Id, Object, PackageCrd, PlannedHook, PodTemplate};
use crate::record::Via;

/// A release in a namespace. The old and the new version of a package share it.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Installation {
    pub release: String,
    pub namespace: String,
}

impl Installation {
    pub fn namespace_id(&self) -> Id {
        Id::new("namespace", None, &self.namespace)
    }

    /// Its name under Argo CD, as that of an Application in this namespace.
    pub fn application(&self) -> String {
        format!("{}_{}", self.namespace, self.release)
    }

    /// Stands for the package in a finding that no one object is the subject of.
    pub fn id(&self) -> Id {
        Id::new("release", Some(&self.namespace), &self.release)
    }
}

#[derive(Clone, Debug, Default)]
pub struct Declared {
    /// The package's key.
    pub package: String,
    /// The chart's name, or else the release's.
    pub name: String,
    /// The chart's version, or else the one in the objects' labels.
    pub version: Option<String>,
    pub chart: ChartFacts,
    /// The step's own values. With the key, they tell one version from another.
    pub values: serde_json::Map<String, serde_json::Value>,
    /// Those of the step's `helmArgs` that change the render. They tell versions apart too.
    pub helm_args: Vec<String>,
    pub installation: Installation,
    pub crds: Vec<PackageCrd>,
    /// Objects that are neither CRDs nor hooks.
    pub objects: BTreeSet<Id>,
    pub hooks: Vec<PlannedHook>,
    /// The objects and the hooks, as they are rendered. CRDs are not among them.
    pub manifests: Arc<BTreeMap<Id, Object>>,
    /// `None` unless it is a chart that renders by itself.
    pub variation: Option<Arc<Variation>>,
    /// It is a chart that Helm cannot render as an install, with these values.
    pub fails_to_render: bool,
    /// It is an earlier release: a fault that only it has is mended.
    pub is_previous: bool,
    /// It is only there for another package's sake.
    pub is_prerequisite: bool,
    pub via: Via,
    /// What its route has added to the chart's version, after a `+`.
    pub digest: Option<String>,
    /// `None` unless its route compares the cluster with the manifests.
    pub compared: Option<Arc<Compared>>,
}

#[derive(Debug)]
pub struct Compared {
    /// The objects and the CRDs, as they are rendered.
    pub manifests: Vec<Object>,
    pub ignored: Vec<IgnoredDifferences>,
}

/// What Chart.yaml says that matters to those who upgrade.
#[derive(Clone, Debug, Default)]
pub struct ChartFacts {
    pub app_version: Option<String>,
    pub kube_version: Option<String>,
    pub is_deprecated: bool,
}

/// How a chart's render varies, as further renders showed.
#[derive(Clone, Debug, Default)]
pub struct Variation {
    /// Where two renders with the same inputs differ.
    pub generated: Vec<GeneratedField>,
    /// The objects that only the first of those two has, hooks aside.
    pub generated_names: BTreeSet<Id>,
    /// The objects that both have, as an install makes them. They are neither hooks nor CRDs.
    pub installed: BTreeSet<Id>,
    /// The hooks that only the first has.
    pub generated_hooks: BTreeSet<Id>,
    /// What a release of the same name in another namespace declares too.
    pub shared_between_namespaces: BTreeSet<Id>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct GeneratedField {
    pub id: Id,
    pub path: String,
    /// For a value of a Secret, its key.
    pub secret_key: Option<String>,
}

impl Declared {
    pub fn is_same_version(&self, other: &Self) -> bool {
        (&self.package, &self.values, &self.helm_args)
            == (&other.package, &other.values, &other.helm_args)
    }

    /// `version 1.2.0`, or `the new version` if it has no number.
    pub fn as_new_version(&self) -> String {
        self.version
            .as_ref()
            .map_or("the new version".into(), |it| format!("version {it}"))
    }

    /// How a sentence names it: `1.2.0`, or its key in quotes.
    pub fn label(&self) -> String {
        let key = || format!("{:?}", self.package);
        self.version.clone().unwrap_or_else(key)
    }

    pub fn announces_a_break_from(&self, old: &Self) -> bool {
        announces_a_break(old.version.as_deref(), self.version.as_deref())
    }

    /// The manifests that are no hooks.
    pub fn lasting(&self) -> impl Iterator<Item = &Object> {
        self.manifests
            .values()
            .filter(|it| self.objects.contains(&it.id))
    }

    pub fn lasting_of<'a>(&'a self, kind: &'a str) -> impl Iterator<Item = &'a Object> {
        self.lasting().filter(move |it| it.id.kind() == kind)
    }

    /// The templates of the workloads whose pods keep running.
    pub fn servers(&self) -> impl Iterator<Item = PodTemplate<'_>> {
        let all = self.lasting().filter_map(PodTemplate::of);
        all.filter(PodTemplate::is_long_running)
    }

    pub fn generated(&self) -> impl Iterator<Item = &GeneratedField> {
        self.variation.iter().flat_map(|it| &it.generated)
    }

    /// Whether each render makes up this value of the Secret.
    pub fn generates(&self, secret: &Id, key: &str) -> bool {
        self.generated()
            .any(|field| field.id == *secret && field.secret_key.as_deref() == Some(key))
    }

    pub fn has_crd(&self, id: &Id) -> bool {
        self.crds.iter().any(|crd| crd.id == *id)
    }

    pub fn includes(&self, id: &Id) -> bool {
        self.objects.contains(id)
            || self.has_crd(id)
            || self.hooks.iter().any(|hook| hook.id == *id)
    }
}
