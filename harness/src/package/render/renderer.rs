//! Turns a package into manifests, for the cluster's version and APIs.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use futures::FutureExt;
use serde_json::Value;
use sha2::{Digest, Sha256};

use super::comparison::FurtherRenders;
use super::helm_template::{Template, differs_beyond_generated};
use super::image_overlay;
use super::rendered::{ChartInput, StepValues, render_flags};
use crate::api::ApiError;
use crate::deploy::RenderMode;
use crate::deploy::{ActionContext, route};
use crate::kube::{Hook, PackageCrd, PlannedHook, text};
use crate::manifest::{self, Contents, Document, Installation};
use crate::package::masking::learn_secrets;
use crate::package::source::fetch::{Fetched, verify};
use crate::package::{ActionError, Files, Rendered, Result};
use crate::record::{CoverageGap, HookInfo, PackageInfo, ValuesInfo};
use crate::scenario::{Chart, Location, Package, Source};
use crate::wording::listed;

pub struct Render<'a> {
    pub key: &'a str,
    pub package: &'a Package,
    pub fetched: &'a Fetched,
    pub installation: Installation,
    pub values: &'a StepValues,
    pub ctx: &'a ActionContext<'a>,
}

impl Render<'_> {
    /// The package's first render with these values.
    pub async fn first(&self, mode: RenderMode) -> Result<(Rendered, PackageInfo)> {
        let chart = chart_input(
            self.key,
            self.package,
            self.fetched,
            self.values,
            self.ctx.files,
        )?;
        let ((documents, is_partial), further) = match chart.as_ref().map(|it| self.template(it)) {
            Some(template) => {
                let further = FurtherRenders::of(&template, mode).map(Ok);
                tokio::try_join!(template.documents(mode), further)?
            }
            None => ((self.plain_documents().await?, false), None),
        };
        let digest = || hex::encode(Sha256::digest(manifest::join(&documents)));
        let sha256 = self.fetched.sha256.clone().unwrap_or_else(digest);
        verify(self.key, self.package, &sha256)?;
        let mut rendered = self.assemble(chart, documents, is_partial).await?;
        // The further renders are installs. A chart may refuse only upgrades, and on purpose.
        rendered.fails_to_render = rendered.chart.is_some()
            && further.is_none()
            && (is_partial || mode == RenderMode::Upgrade);
        if let Some(further) = further.filter(|_| !is_partial) {
            rendered.variation = Some(Arc::new(further.compare(&rendered, &self.ctx.mirror.now())));
        }
        if let Some(switch) = &self.fetched.crd_switch
            && rendered.contents.crds.is_empty()
            && !is_partial
        {
            let switch = switch.clone();
            self.ctx
                .runner
                .recorder
                .emit(CoverageGap::CrdsTurnedOff { switch });
        }
        let info = self.describe(&rendered, sha256);
        Ok((rendered, info))
    }

    /// Renders a chart that was rendered as `earlier` in the other mode. Unless the mode makes a
    /// difference, `earlier` is kept, so that generated passwords and certificates stay the same.
    pub async fn again(
        &self,
        mode: RenderMode,
        earlier: &Arc<Rendered>,
        is_second_install: bool,
    ) -> Result<Arc<Rendered>> {
        let Some(chart) = &earlier.chart else {
            return Ok(earlier.clone());
        };
        let template = self.template(chart);
        let documents = if template.is_optional || is_second_install {
            template.try_render(mode).await?
        } else {
            Some(template.render(mode, false).await?)
        };
        // On an upgrade many charts insist on a password that only `lookup` could find.
        let Some(mut documents) = documents else {
            let text =
                "The chart does not render for this step, so kindwalk uses its earlier render.";
            self.ctx.runner.recorder.notice(text);
            return Ok(earlier.clone());
        };
        manifest::sort_for_install(&mut documents);
        let mut is_new = manifest::join(&documents) != manifest::join(&earlier.contents.documents);
        // Newly generated values matter only on a route that applies this render.
        if is_new && !template.is_optional {
            let mut repeated = template.render(mode, false).await?;
            manifest::sort_for_install(&mut repeated);
            is_new = differs_beyond_generated(&earlier.contents.documents, &documents, &repeated);
        }
        if !is_new {
            return Ok(earlier.clone());
        }
        let rendered = self.assemble(Some(chart.clone()), documents, false);
        Ok(Arc::new(Rendered {
            variation: earlier.variation.clone(),
            ..rendered.await?
        }))
    }

    async fn assemble(
        &self,
        chart: Option<ChartInput>,
        documents: Vec<Document>,
        is_partial: bool,
    ) -> Result<Rendered> {
        learn_secrets(&documents, &self.ctx.runner.recorder);
        let (hooks, now) = (self.file_hooks()?, self.ctx.mirror.now());
        let mut contents = Contents::new(documents, hooks, &self.installation, &now)?;
        contents.crds = self.defaulted_crds(&contents).await?;
        let version = self.fetched.chart_version.clone();
        Ok(Rendered {
            key: self.key.to_owned(),
            installation: self.installation.clone(),
            via: self.package.via,
            values: self.values.clone(),
            chart,
            is_partial,
            fails_to_render: false,
            name: (self.fetched.chart_name.as_ref())
                .unwrap_or(&self.installation.release)
                .clone(),
            variation: None,
            version: version.or_else(|| contents.labelled_version()),
            is_previous: self.package.is_previous,
            is_prerequisite: self.package.is_prerequisite,
            contents,
        })
    }

    fn template<'b>(&'b self, chart: &'b ChartInput) -> Template<'b> {
        Template {
            key: self.key,
            chart,
            installation: &self.installation,
            is_optional: route::of(self.package.via).renders_charts(),
            ctx: self.ctx,
        }
    }

    /// The documents of a package that is not a chart.
    async fn plain_documents(&self) -> Result<Vec<Document>> {
        let documents = match &self.package.source {
            Source::Kustomize(location) => {
                let local = self.fetched.paths.first().cloned().map(Location::Path);
                let location = local.as_ref().unwrap_or(location);
                image_overlay::build(location, &self.package.images, self.key, self.ctx).await?
            }
            Source::Render(script) => {
                let file = self.ctx.files.path(&format!("{}.yaml", self.key));
                self.ctx
                    .run(
                        self.ctx
                            .shell(script, &self.package.folder)
                            .stdout_to(&file),
                    )
                    .await?;
                manifest::read(&file)?
            }
            Source::Chart(_) | Source::Manifests(_) => read_all(&self.fetched.paths)?,
        };
        if documents.is_empty() {
            let why = format!(
                "The package {} holds no object. Check its source.",
                self.key
            );
            return Err(ActionError::Refused(why));
        }
        Ok(documents)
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
                };
                document.hook.get_or_insert(plain).phases = vec![*phase];
                hooks.push(document);
            }
        }
        learn_secrets(&hooks, &self.ctx.runner.recorder);
        Ok(hooks)
    }

    async fn defaulted_crds(&self, contents: &Contents) -> Result<Vec<PackageCrd>> {
        let values = contents.crd_documents().map(Document::value);
        let values: Vec<Value> = values.collect::<Result<_, _>>()?;
        let mut defaulted = Vec::new();
        let with_defaults = async |crd: &Value| {
            let spec = match self.ctx.mirror.api().defaulted_spec(crd.clone()).await {
                // The real apply will say what is wrong with it.
                Err(ApiError::Refused { .. }) => crd["spec"].clone(),
                spec => spec?,
            };
            Ok::<_, ActionError>(PackageCrd::new(text(&crd["metadata"]["name"]), spec))
        };
        for chunk in values.chunks(4) {
            let crds = futures::future::try_join_all(chunk.iter().map(with_defaults));
            defaulted.extend(crds.await?);
        }
        Ok(defaulted)
    }

    fn describe(&self, rendered: &Rendered, sha256: String) -> PackageInfo {
        let path = |path: &Path| {
            let relative = path.strip_prefix(&self.ctx.scenario.folder);
            relative.unwrap_or(path).display().to_string()
        };
        let place = |location: &Location| match location {
            Location::Path(local) => path(local),
            Location::Url(url) => url.clone(),
        };
        let mut source = match &self.package.source {
            Source::Chart(Chart::Local(local)) => format!("chart {}", path(local)),
            Source::Chart(Chart::Remote(chart)) => match &chart.repo {
                Some(repo) => format!("chart {} from {repo}", chart.reference),
                None => format!("chart {}", chart.reference),
            },
            Source::Manifests(locations) => {
                format!("manifests {}", listed(locations.iter().map(place), 5))
            }
            Source::Kustomize(location) => format!("kustomization {}", place(location)),
            Source::Render(_) => "the output of a command".to_owned(),
        };
        source.extend(self.package.git_ref.iter().map(|it| format!(" at {it}")));
        let declared = rendered.declared(&self.ctx.mirror.now());
        let info = |PlannedHook { phase, id }| HookInfo { phase, id };
        PackageInfo {
            key: self.key.to_owned(),
            source,
            version: rendered.version.clone(),
            sha256,
            via: rendered.via,
            release: declared.installation.release,
            namespace: declared.installation.namespace,
            crds: rendered.contents.crds.len(),
            objects: declared.objects.len(),
            hooks: declared.hooks.into_iter().map(info).collect(),
            values: self.describe_values(),
        }
    }

    fn describe_values(&self) -> Option<ValuesInfo> {
        let (package, Source::Chart(chart)) = (self.package, &self.package.source) else {
            return None;
        };
        let name = |file: &PathBuf| {
            let in_chart = match chart {
                Chart::Local(folder) => file.strip_prefix(folder).ok(),
                Chart::Remote(_) => None,
            };
            let short = in_chart.or(file.file_name().map(Path::new));
            short.unwrap_or(file).display().to_string()
        };
        Some(ValuesInfo {
            files: package.values_files.iter().map(name).collect(),
            has_overrides: !(package.values.is_empty()
                && package.set.is_empty()
                && render_flags(&package.helm_args).is_empty()),
        })
    }
}

/// `None` for a package that is not a chart.
pub fn chart_input(
    key: &str,
    package: &Package,
    fetched: &Fetched,
    step_values: &StepValues,
    files: &Files,
) -> Result<Option<ChartInput>> {
    let (Source::Chart(_), Some(path)) = (&package.source, fetched.paths.first()) else {
        return Ok(None);
    };
    let mut values_files = package.values_files.clone();
    let name = format!("{key}-values.json");
    for values in [&package.values, &step_values.inline] {
        if !values.is_empty() {
            let json = crate::yaml::to_json(&Value::Object(values.clone()));
            values_files.push(files.write(&name, json)?);
        }
    }
    let crds = fetched
        .crd_switch
        .iter()
        .filter(|_| package.is_prerequisite);
    Ok(Some(ChartInput {
        path: path.clone(),
        values_files,
        set: crds.chain(&package.set).cloned().collect(),
        render_flags: [render_flags(&package.helm_args), step_values.flags.clone()].concat(),
        other_flags: fetched.helm_flags.clone(),
    }))
}

pub fn read_all(paths: &[PathBuf]) -> Result<Vec<Document>> {
    let read: Result<Vec<_>, _> = paths.iter().map(|path| manifest::read(path)).collect();
    Ok(read?.into_iter().flatten().collect())
}
