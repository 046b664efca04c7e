//! A package with a step's values: what is given to a render, and what is made of its documents.

use std::sync::Arc;

use serde_json::Value;

use super::image_overlay;
use super::rendered::Rendered;
use super::renderer::ClusterDescription;
use super::route::as_taken_by;
use super::values::{ChartInput, StepValues, render_flags};
use crate::kube::Hook;
use crate::manifest::{self, Compared, Contents, Document, Installation, read_all};
use crate::package::masking::learn_secrets;
use crate::package::source::fetch::Fetched;
use crate::package::{Fetcher, Files, PackageError, Result};
use crate::process::{Cmd, Commands};
use crate::record::Recorder;
use crate::scenario::{Location, Package, Scenario, Source};

pub struct RenderInput<'a> {
    pub key: &'a str,
    pub package: &'a Package,
    pub fetched: &'a Fetched,
    pub values: &'a StepValues,
}

impl RenderInput<'_> {
    pub fn installation(&self) -> Installation {
        self.fetched.installation(self.key, self.package)
    }

    /// `None` for a package that is not a chart.
    pub fn chart(&self, files: &Files) -> Result<Option<ChartInput>> {
        let (package, fetched) = (self.package, self.fetched);
        let (Source::Chart(_), Some(path)) = (&package.source, fetched.paths.first()) else {
            return Ok(None);
        };
        let mut values_files = package.values_files.clone();
        for values in [&package.values, &self.values.inline] {
            if !values.is_empty() {
                let json = crate::yaml::to_json(&Value::Object(values.clone()));
                values_files.push(files.write(&format!("{}-values.json", self.key), json)?);
            }
        }
        let crds = (fetched.crd_switch.iter())
            .filter(|_| package.is_prerequisite && !package.keeps_its_values);
        Ok(Some(ChartInput {
            key: self.key.to_owned(),
            installation: self.installation(),
            path: path.clone(),
            values_files,
            set: crds.chain(&package.set).cloned().collect(),
            render_flags: [render_flags(&package.helm_args), self.values.flags.clone()].concat(),
            other_flags: fetched.helm_flags.clone(),
            via: package.via,
            skips_crds: package.argocd.skip_crds,
            digest: None,
        }))
    }

    /// The documents of a package that is not a chart.
    pub async fn plain_documents(
        &self,
        scenario: &Scenario,
        fetcher: &Fetcher<'_>,
        commands: &Commands<'_>,
        cluster: &ClusterDescription,
    ) -> Result<Vec<Document>> {
        let (key, package) = (self.key, self.package);
        let documents = match &package.source {
            Source::Kustomize(location) => {
                let local = self.fetched.paths.first().cloned().map(Location::Path);
                let location = local.as_ref().unwrap_or(location);
                image_overlay::build(location, &package.images, key, fetcher, commands).await?
            }
            Source::Render(script) => {
                let file = fetcher.files.path(&format!("{key}.yaml"));
                let script = Cmd::shell(script, &package.folder).envs(&scenario.shell_vars);
                commands.run(script.stdout_to(&file)).await?;
                manifest::read(&file)?
            }
            Source::Chart(_) | Source::Manifests(_) => read_all(&self.fetched.paths)?,
        };
        if documents.is_empty() {
            return Err(PackageError::Empty(key.to_owned()));
        }
        let recorder = Some(&commands.runner.recorder);
        Ok(as_taken_by(
            package.via,
            documents,
            &self.installation(),
            &cluster.scopes,
            recorder,
        )?)
    }

    /// The record learns the documents' secrets, since commands may now print them.
    pub fn assemble(
        &self,
        chart: Option<ChartInput>,
        documents: Vec<Document>,
        cluster: &ClusterDescription,
        recorder: &Recorder,
    ) -> Result<Rendered> {
        learn_secrets(&documents, recorder);
        let (installation, hooks) = (self.installation(), self.file_hooks()?);
        learn_secrets(&hooks, recorder);
        let contents = Contents::new(documents, hooks, &installation, &cluster.scopes)?;
        let metadata = self.fetched.chart.as_ref();
        let version = metadata.and_then(|it| it.version.clone());
        let compared = self.package.via.rules().tracks_objects.then(|| Compared {
            manifests: contents.lasting(&cluster.scopes),
            ignored: self.package.argocd.ignore_differences.clone(),
        });
        Ok(Rendered {
            compared: compared.map(Arc::new),
            argocd: self.package.argocd.clone(),
            flux: self.package.flux.clone(),
            key: self.key.to_owned(),
            name: metadata
                .map_or(&installation.release, |it| &it.name)
                .clone(),
            version: version.or_else(|| contents.labelled_version()),
            chart_facts: metadata.map(|it| it.facts()).unwrap_or_default(),
            installation,
            via: self.package.via,
            values: self.values.clone(),
            chart,
            contents,
            is_partial: false,
            fails_to_render: false,
            variation: None,
            is_previous: self.package.is_previous,
            is_prerequisite: self.package.is_prerequisite,
        })
    }

    /// Without annotations of their own, they run in the order of installation and are deleted on success.
    fn file_hooks(&self) -> Result<Vec<Document>> {
        let mut hooks = Vec::new();
        for (phase, paths) in &self.package.hook_files {
            let mut documents = read_all(paths)?;
            manifest::sort_for_install(&mut documents);
            documents.sort_by_key(|document| matches!(&*document.kind, "Job" | "Pod"));
            for (weight, mut document) in (0..).zip(documents) {
                let plain = Hook {
                    phases: Vec::new(),
                    weight,
                    delete_before: true,
                    delete_on_success: true,
                    delete_on_failure: false,
                    is_of_a_sync: false,
                };
                document.hook.get_or_insert(plain).phases = vec![*phase];
                hooks.push(document);
            }
        }
        Ok(hooks)
    }
}
