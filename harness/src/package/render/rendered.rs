//! A package's manifests, for one set of values.

use std::collections::BTreeSet;
use std::ffi::OsString;
use std::iter::once;
use std::path::PathBuf;
use std::sync::Arc;

use crate::kube::{Snapshot, differences};
use crate::manifest::{Contents, Declared, Document, Installation, Variation};
use crate::package::Files;
use crate::package::helm::flags::HelmFlags;
use crate::record::Via;
use crate::scenario::{Deploy, HelmFlag, Values};

#[derive(Debug)]
pub struct Rendered {
    /// The package's key.
    pub key: String,
    pub installation: Installation,
    pub via: Via,
    pub values: StepValues,
    pub chart: Option<ChartInput>,
    pub contents: Contents,
    /// The chart did not render, so `contents` has only its `crds/` folders.
    pub is_partial: bool,
    pub fails_to_render: bool,
    pub name: String,
    /// See [`Declared`] for the rest.
    pub variation: Option<Arc<Variation>>,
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
        !self.is_partial && self.contents.has_only_tests()
    }

    pub fn declared(&self, now: &Snapshot) -> Declared {
        let mut declared = Declared {
            package: self.key.clone(),
            name: self.name.clone(),
            fails_to_render: self.fails_to_render,
            values: self.values.inline.clone(),
            helm_args: self.values.flags.clone(),
            variation: self.variation.clone(),
            version: self.version.clone(),
            is_previous: self.is_previous,
            is_prerequisite: self.is_prerequisite,
            ..self.contents.declared(now)
        };
        // Without a render, a missing CRD may belong to a subchart that is disabled.
        if self.is_partial {
            declared.crds.retain(|crd| now.get(&crd.id).is_some());
        }
        declared
    }
}

/// `None` if either document cannot be parsed.
pub fn differing_paths(a: &Document, b: &Document) -> Option<BTreeSet<String>> {
    let (a, b) = (a.value().ok()?, b.value().ok()?);
    Some(differences(&a, &b).iter().map(|it| it.path()).collect())
}
