//! Turns a package into manifests, for the cluster's version and APIs.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde_json::Value;
use sha2::{Digest, Sha256};

use super::act::shell;
use super::fetch::{Fetched, verify};
use super::masking::learn_secrets;
use super::release::Purpose;
use super::rendered::ChartInput;
use super::template::{Template, differs_beyond_chance};
use super::{ActionContext, ActionError, Rendered};
use crate::api::ApiError;
use crate::manifest::{self, Document, Hook};
use crate::model::{HookInfo, Installation, Kind, PackageCrd, PackageInfo, Via, listed, text};
use crate::process::Cmd;
use crate::scenario::{Chart, Location, Package, Scenario, Source, Values};

pub(super) struct Render<'a> {
    pub key: &'a str,
    pub package: &'a Package,
    pub fetched: &'a Fetched,
    pub installation: Installation,
    pub values: &'a Values,
    pub scenario: &'a Scenario,
    pub kubernetes: &'a str,
    pub act: &'a ActionContext<'a>,
}

impl Render<'_> {
    /// The package's first render with these values.
    pub async fn first(&self, purpose: Purpose) -> Result<(Rendered, PackageInfo), ActionError> {
        let chart = self.chart_input()?;
        let (documents, is_partial) = match &chart {
            Some(chart) => self.template(chart).documents(purpose).await?,
            None => (self.plain_documents().await?, false),
        };
        let digest = || hex::encode(Sha256::digest(manifest::join(&documents)));
        let sha256 = self.fetched.sha256.clone().unwrap_or_else(digest);
        verify(self.key, self.package, &sha256)?;
        let rendered = self.assemble(chart, documents, is_partial).await?;
        let info = self.describe(&rendered, sha256);
        Ok((rendered, info))
    }

    /// A chart that was rendered as `earlier` for the other purpose. That render stands unless the
    /// purpose makes a difference, so that what the chart generates stays the same.
    pub async fn again(
        &self,
        purpose: Purpose,
        earlier: &Arc<Rendered>,
        is_second_install: bool,
    ) -> Result<Arc<Rendered>, ActionError> {
        let Some(chart) = &earlier.chart else {
            return Ok(earlier.clone());
        };
        let template = self.template(chart);
        let documents = match self.package.via {
            Via::Kubectl if !is_second_install => Some(template.render(purpose, false).await?),
            _ => template.try_render(purpose).await?,
        };
        // On an upgrade many charts insist on a password that only `lookup` could find.
        let Some(mut documents) = documents else {
            let text =
                "The chart does not render for this step, so kindwalk goes by its earlier render.";
            self.act.runner.recorder.notice(text);
            return Ok(earlier.clone());
        };
        manifest::sort_for_install(&mut documents);
        let mut is_new = manifest::join(&documents) != manifest::join(&earlier.documents);
        // Helm renders by itself, so only kubectl would get what was generated anew.
        if is_new && self.package.via == Via::Kubectl {
            let mut twin = template.render(purpose, false).await?;
            manifest::sort_for_install(&mut twin);
            is_new = differs_beyond_chance(&earlier.documents, &documents, &twin);
        }
        if !is_new {
            return Ok(earlier.clone());
        }
        let rendered = self.assemble(Some(chart.clone()), documents, false);
        rendered.await.map(Arc::new)
    }

    async fn assemble(
        &self,
        chart: Option<ChartInput>,
        mut documents: Vec<Document>,
        is_partial: bool,
    ) -> Result<Rendered, ActionError> {
        learn_secrets(&documents, &self.act.runner.recorder);
        manifest::sort_for_install(&mut documents);
        let mut rendered = Rendered {
            key: self.key.to_owned(),
            installation: self.installation.clone(),
            crds: Vec::new(),
            via: self.package.via,
            values: self.values.clone(),
            chart,
            documents,
            is_partial,
            file_hooks: self.file_hooks()?,
            scopes: Default::default(),
        };
        self.read_crds(&mut rendered).await?;
        Ok(rendered)
    }

    fn template<'b>(&'b self, chart: &'b ChartInput) -> Template<'b> {
        Template {
            key: self.key,
            chart,
            installation: &self.installation,
            via: self.package.via,
            kubernetes: self.kubernetes,
            act: self.act,
        }
    }

    fn chart_input(&self) -> Result<Option<ChartInput>, ActionError> {
        let (Source::Chart(_), Some(path)) = (&self.package.source, self.fetched.paths.first())
        else {
            return Ok(None);
        };
        let mut values_files = self.package.values_files.clone();
        for values in [&self.package.values, self.values]
            .into_iter()
            .filter(|values| !values.is_empty())
        {
            let json = manifest::to_json(&Value::Object(values.clone()));
            values_files.push(
                self.act
                    .files
                    .write(&format!("{}-values.json", self.key), json)?,
            );
        }
        Ok(Some(ChartInput {
            path: path.clone(),
            values_files,
        }))
    }

    /// Those of a package that is no chart.
    async fn plain_documents(&self) -> Result<Vec<Document>, ActionError> {
        let cmd = match &self.package.source {
            Source::Kustomize(location) => {
                let cmd = Cmd::new("kubectl").arg("kustomize");
                Some(match location {
                    Location::Path(path) => cmd.arg(self.act.files.argument(path)),
                    Location::Url(url) => cmd.arg(url),
                })
            }
            Source::Render(script) => Some(shell(script, self.scenario)),
            Source::Chart(_) | Source::Manifests(_) => None,
        };
        let documents = match cmd {
            Some(cmd) => {
                let file = self.act.files.path(&format!("{}.yaml", self.key));
                self.act.run(cmd.stdout_to(&file)).await?;
                manifest::read(&file)?
            }
            None => read_all(&self.fetched.paths)?,
        };
        if documents.is_empty() {
            return Err(ActionError::Refused(format!(
                "The package {} holds no object. Check its source.",
                self.key
            )));
        }
        Ok(documents)
    }

    /// Without annotations of their own, they run in the order of installation and go on success.
    fn file_hooks(&self) -> Result<Vec<Document>, ActionError> {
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
                };
                document.hook.get_or_insert(plain).phases = vec![*phase];
                hooks.push(document);
            }
        }
        learn_secrets(&hooks, &self.act.runner.recorder);
        Ok(hooks)
    }

    async fn read_crds(&self, rendered: &mut Rendered) -> Result<(), ActionError> {
        let values: Vec<Value> = rendered
            .crd_documents()
            .map(Document::value)
            .collect::<Result<_, _>>()?;
        for spec in values.iter().map(|crd| &crd["spec"]) {
            let key = Kind::key_of(text(&spec["group"]), text(&spec["names"]["kind"]));
            rendered.scopes.insert(key, spec["scope"] == "Namespaced");
        }
        let with_defaults = async |crd: &Value| {
            let spec = match self.act.mirror.api().defaulted_spec(crd.clone()).await {
                // The real apply will say what is wrong with it.
                Err(ApiError::Refused { .. }) => crd["spec"].clone(),
                spec => spec?,
            };
            Ok::<_, ActionError>(PackageCrd::new(text(&crd["metadata"]["name"]), spec))
        };
        for some in values.chunks(4) {
            rendered
                .crds
                .extend(futures::future::try_join_all(some.iter().map(with_defaults)).await?);
        }
        Ok(())
    }

    fn describe(&self, rendered: &Rendered, sha256: String) -> PackageInfo {
        let path = |path: &Path| {
            path.strip_prefix(&self.scenario.folder)
                .unwrap_or(path)
                .display()
                .to_string()
        };
        let place = |location: &Location| match location {
            Location::Path(local) => path(local),
            Location::Url(url) => url.clone(),
        };
        let source = match &self.package.source {
            Source::Chart(Chart::Local(local)) => format!("chart {}", path(local)),
            Source::Chart(Chart::Remote {
                reference,
                repo: Some(repo),
                ..
            }) => format!("chart {reference} from {repo}"),
            Source::Chart(Chart::Remote { reference, .. }) => format!("chart {reference}"),
            Source::Manifests(locations) => {
                format!("manifests {}", listed(locations.iter().map(place), 5))
            }
            Source::Kustomize(location) => format!("kustomization {}", place(location)),
            Source::Render(_) => "the output of a command".to_owned(),
        };
        let declared = rendered.declared(&self.act.mirror.now());
        PackageInfo {
            key: self.key.to_owned(),
            source,
            version: self.fetched.chart_version.clone(),
            sha256,
            via: rendered.via,
            release: declared.installation.release,
            namespace: declared.installation.namespace,
            crds: rendered.crds.len(),
            objects: declared.objects.len(),
            hooks: declared
                .hooks
                .into_iter()
                .map(|hook| HookInfo {
                    phase: hook.phase,
                    id: hook.id,
                })
                .collect(),
        }
    }
}

pub(super) fn read_all(paths: &[PathBuf]) -> Result<Vec<Document>, ActionError> {
    let read: Result<Vec<_>, _> = paths.iter().map(|path| manifest::read(path)).collect();
    Ok(read?.into_iter().flatten().collect())
}
