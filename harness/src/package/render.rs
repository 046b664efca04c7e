//! Turns a package into manifests, for the cluster's version and APIs.

use std::path::{Path, PathBuf};

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use serde_json::Value;
use sha2::{Digest, Sha256};

use super::act::shell;
use super::fetch::{Fetched, verify};
use super::rendered::ChartInput;
use super::{Act, Halt, Rendered};
use crate::api::ApiError;
use crate::manifest::{self, Document, Hook};
use crate::model::{HookInfo, Installation, Kind, PackageCrd, PackageInfo, Via, listed, text};
use crate::process::Cmd;
use crate::record::Recorder;
use crate::scenario::{Chart, Location, Package, Scenario, Source, Values};

pub(super) struct Render<'a> {
    pub key: &'a str,
    pub package: &'a Package,
    pub fetched: &'a Fetched,
    pub values: &'a Values,
    pub scenario: &'a Scenario,
    pub kubernetes: &'a str,
    pub is_upgrade: bool,
    pub act: &'a Act<'a>,
}

impl Render<'_> {
    pub async fn run(&self) -> Result<(Rendered, PackageInfo), Halt> {
        let release = self
            .package
            .release
            .as_deref()
            .or(self.fetched.chart_name.as_deref())
            .unwrap_or(self.key);
        let installation = Installation {
            release: release.to_owned(),
            namespace: self.package.namespace.clone(),
        };
        let chart = self.chart_input()?;
        let mut documents = match self.documents(chart.as_ref(), &installation).await {
            // A chart that needs `lookup` renders only inside Helm, and one that is wrong fails there too.
            Err(Halt::Exited { .. }) if self.package.via == Via::Helm => {
                self.act.runner.recorder.notice("The chart does not render by itself, so kindwalk does not know its CRDs and hooks. Helm gets it as it is.");
                Vec::new()
            }
            Ok(documents) if documents.is_empty() && chart.is_none() => {
                return Err(Halt::Refused(format!(
                    "The package {} holds no object. Check its source.",
                    self.key
                )));
            }
            documents => documents?,
        };
        learn_secrets(&documents, &self.act.runner.recorder);
        let digest = || hex::encode(Sha256::digest(manifest::join(&documents)));
        let sha256 = self.fetched.sha256.clone().unwrap_or_else(digest);
        verify(self.key, self.package, &sha256)?;
        manifest::sort_for_install(&mut documents);
        let mut rendered = Rendered {
            key: self.key.to_owned(),
            installation,
            crds: Vec::new(),
            via: self.package.via,
            values: self.values.clone(),
            chart,
            documents,
            file_hooks: self.file_hooks()?,
            scopes: Default::default(),
        };
        self.read_crds(&mut rendered).await?;
        let info = self.describe(&rendered, sha256);
        Ok((rendered, info))
    }

    fn chart_input(&self) -> Result<Option<ChartInput>, Halt> {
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

    async fn documents(
        &self,
        chart: Option<&ChartInput>,
        installation: &Installation,
    ) -> Result<Vec<Document>, Halt> {
        let file = || self.act.files.path(&format!("{}.yaml", self.key));
        let (cmd, file) = match (&self.package.source, chart) {
            (_, Some(chart)) => {
                let file = file();
                (self.template(chart, installation, &file).await?, file)
            }
            (Source::Kustomize(location), _) => {
                let (file, cmd) = (file(), Cmd::new("kubectl").arg("kustomize"));
                let cmd = match location {
                    Location::Path(path) => cmd.arg(self.act.files.argument(path)),
                    Location::Url(url) => cmd.arg(url),
                };
                (cmd.stdout_to(&file), file)
            }
            (Source::Render(script), _) => {
                let file = file();
                (shell(script, self.scenario).stdout_to(&file), file)
            }
            _ => return read_all(&self.fetched.paths),
        };
        self.act.run(cmd).await?;
        Ok(manifest::read(&file)?)
    }

    async fn template(
        &self,
        chart: &ChartInput,
        installation: &Installation,
        to: &Path,
    ) -> Result<Cmd, Halt> {
        let api_versions = self.act.mirror.api().api_versions().await?.join(",");
        let api_versions = self.act.files.write("api-versions", api_versions)?;
        let template = Cmd::new("helm")
            .args(["template", &installation.release])
            .args(chart.arguments(self.act.files))
            .args(["--namespace", &installation.namespace, "--include-crds"])
            .arg_if(self.is_upgrade, "--is-upgrade")
            .args(["--kube-version", self.kubernetes]);
        // Through the shell, since the list of APIs would make the command a page long.
        let quoted = |path: &Path| Cmd::new(path).line();
        let line = format!(
            "{} --api-versions \"$(cat {})\" > {}",
            template.line(),
            quoted(&api_versions),
            quoted(to)
        );
        Ok(Cmd::shell(&line, &self.scenario.folder))
    }

    /// Without annotations of their own, they run in the order of installation and go on success.
    fn file_hooks(&self) -> Result<Vec<Document>, Halt> {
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

    async fn read_crds(&self, rendered: &mut Rendered) -> Result<(), Halt> {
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
            Ok::<_, Halt>(PackageCrd::new(text(&crd["metadata"]["name"]), spec))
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
            crds: declared.crds.len(),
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

pub(super) fn read_all(paths: &[PathBuf]) -> Result<Vec<Document>, Halt> {
    let read: Result<Vec<_>, _> = paths.iter().map(|path| manifest::read(path)).collect();
    Ok(read?.into_iter().flatten().collect())
}

/// Before any command can print them: a Secret that is refused never shows in a watch.
pub(super) fn learn_secrets(documents: &[Document], recorder: &Recorder) {
    let secrets = documents
        .iter()
        .filter(|document| document.kind == "Secret");
    for secret in secrets.filter_map(|secret| secret.value().ok()) {
        let values = |key: &str| {
            secret[key]
                .as_object()
                .into_iter()
                .flat_map(|map| map.values())
                .map(text)
        };
        values("stringData").for_each(|value| recorder.learn_secret(value.as_bytes()));
        values("data").for_each(|value| {
            recorder.learn_secret(&STANDARD.decode(value).unwrap_or(value.into()))
        });
    }
}
