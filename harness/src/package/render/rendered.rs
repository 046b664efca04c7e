//! A package's manifests, for one set of values.

use std::sync::Arc;

use super::values::{ChartInput, StepValues};
use crate::kube::Snapshot;
use crate::manifest::{
    ChartFacts, Compared, Contents, Declared, Installation, Variation, is_stateless,
};
use crate::process::Cmd;
use crate::record::Via;
use crate::scenario::{ArgoCd, Flux};

#[derive(Debug)]
pub struct Rendered {
    /// The package's key.
    pub key: String,
    pub installation: Installation,
    pub via: Via,
    pub argocd: ArgoCd,
    pub flux: Flux,
    pub values: StepValues,
    pub chart: Option<ChartInput>,
    pub contents: Contents,
    /// The chart did not render, so `contents` has only its `crds/` folders.
    pub is_partial: bool,
    /// See [`Declared`] for the rest.
    pub fails_to_render: bool,
    pub name: String,
    pub variation: Option<Arc<Variation>>,
    pub version: Option<String>,
    pub chart_facts: ChartFacts,
    pub is_previous: bool,
    pub is_prerequisite: bool,
    pub compared: Option<Arc<Compared>>,
}

impl Rendered {
    pub fn namespace(&self) -> &str {
        &self.installation.namespace
    }

    /// A command of Helm's on its release.
    pub fn helm(&self, verb: &[&str]) -> Cmd {
        Cmd::new("helm").args(verb).arg(&self.installation.release)
    }

    /// Those of the package's `helmArgs` that the command knows, and that do not change the render.
    pub fn helm_flags(&self, verb: &str) -> &[String] {
        let chart = self.chart.as_ref();
        chart.map_or(&[], |it| it.other_flags.of(verb))
    }

    /// Whether an install makes nothing. Tests do not count, and a partial render cannot tell.
    pub fn is_empty(&self) -> bool {
        !self.is_partial && self.contents.has_only_tests()
    }

    /// As [`is_stateless`], for a chart that Helm itself installs.
    pub fn is_stateless(&self) -> bool {
        let contents = &self.contents;
        self.via.rules().takes_helm_args
            && !self.is_partial
            && contents.file_hooks.is_empty()
            && is_stateless(&contents.documents)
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
            chart: self.chart_facts.clone(),
            is_previous: self.is_previous,
            is_prerequisite: self.is_prerequisite,
            via: self.via,
            digest: self.chart.as_ref().and_then(|it| it.digest.clone()),
            compared: self.compared.clone(),
            ..self.contents.declared(now)
        };
        // Without a render, a missing CRD may belong to a subchart that is disabled.
        if self.is_partial {
            declared.crds.retain(|crd| now.get(&crd.id).is_some());
        }
        declared
    }
}
