//! The values that a chart is rendered with.

use std::ffi::OsString;
use std::iter::once;
use std::path::PathBuf;

use crate::manifest::Installation;
use crate::package::Files;
use crate::package::helm::flags::HelmFlags;
use crate::record::Via;
use crate::scenario::{Deploy, HelmFlag, Values};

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

#[derive(Clone, Debug, Default)]
pub struct ChartInput {
    /// The package's. It names the files that Helm writes.
    pub key: String,
    pub installation: Installation,
    pub path: PathBuf,
    pub values_files: Vec<PathBuf>,
    pub set: Vec<String>,
    /// The `helmArgs` that change the render: the package's, then the step's.
    pub render_flags: Vec<String>,
    pub other_flags: HelmFlags,
    pub via: Via,
    /// Its crds/ folders are left out of the render.
    pub skips_crds: bool,
    /// What its route has added to its version.
    pub digest: Option<String>,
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
