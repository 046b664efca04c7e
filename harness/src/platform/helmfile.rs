//! A helmfile's releases, as the helmfile program resolves them.

use std::path::{Path, PathBuf};

use serde::Deserialize;
use serde_json::Value;
use sha2::{Digest, Sha256};

use super::release::{Name, Release, remote_chart};
use super::{kustomization, values};
use crate::manifest::chart::CHART_FILE;
use crate::paths::normalized;
use crate::process::{Cmd, ProcessError, Runner};
use crate::scenario::{Access, Chart, HelmFlag, Location, Package, Repository, Source, Values};
use crate::yaml::{self, Extent};

/// With any of these, helmfile deploys something else than the chart with its values.
const UNFOLLOWED_KEYS: [&str; 9] = [
    "secrets",
    "hooks",
    "dependencies",
    "jsonPatches",
    "strategicMergePatches",
    "transformers",
    "forceNamespace",
    "postRenderer",
    "reuseValues",
];

/// An item of `helmfile list`.
#[derive(Deserialize)]
struct Listed {
    #[serde(flatten)]
    name: Name,
    chart: String,
    version: String,
    enabled: bool,
    installed: bool,
}

/// A document of `helmfile build`.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct State {
    repositories: Vec<ChartRepository>,
    releases: Vec<Spec>,
    helm_defaults: Values,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct ChartRepository {
    name: String,
    url: String,
    oci: bool,
    plain_http: bool,
    username: String,
    password: String,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Spec {
    name: String,
    namespace: String,
    chart: String,
    version: Option<String>,
    needs: Vec<String>,
    values: Vec<Option<Values>>,
    set: Vec<Assignment>,
    set_string: Vec<Assignment>,
    plain_http: bool,
    #[serde(flatten)]
    rest: Values,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Assignment {
    name: String,
    value: String,
    values: Vec<String>,
    file: String,
}

#[derive(Debug, thiserror::Error)]
pub enum HelmfileError {
    #[error(transparent)]
    Process(#[from] ProcessError),
    #[error("{0}")]
    Refused(String),
    #[error("its output cannot be kept or read: {0}")]
    Output(String),
}

pub struct Helmfile<'a> {
    pub file: &'a Path,
    pub environment: Option<&'a str>,
    /// It has helmfile and Helm.
    pub runner: &'a Runner,
    pub scratch: &'a Path,
}

impl Helmfile<'_> {
    pub async fn releases(&self) -> Result<Vec<Release>, HelmfileError> {
        let listed = self
            .run(&["list", "--skip-charts", "--output", "json"])
            .await?;
        let listed = serde_json::Deserializer::from_str(&listed).into_iter::<Option<Vec<Listed>>>();
        let listed: Vec<_> = listed.collect::<Result<_, _>>().map_err(output_error)?;
        let wanted = listed
            .into_iter()
            .flatten()
            .flatten()
            .filter(|it| it.enabled && it.installed);
        let wanted = Vec::from_iter(wanted);
        let mut releases = match self.build(&[]).await {
            // One release that cannot be built must not hide the others.
            Err(HelmfileError::Refused(_)) => self.build_each(&wanted).await?,
            built => built?,
        };
        releases.retain(|it| wanted.iter().any(|listed| listed.name == it.name));
        Ok(releases)
    }

    async fn build_each(&self, listed: &[Listed]) -> Result<Vec<Release>, HelmfileError> {
        let mut releases = Vec::new();
        for Listed {
            name,
            chart,
            version,
            ..
        } in listed
        {
            match self
                .build(&["--selector", &format!("name={}", name.name)])
                .await
            {
                Err(HelmfileError::Refused(why)) => releases.push(Release {
                    place: self.file.to_owned(),
                    name: name.clone(),
                    unfollowed: vec![format!("what helmfile cannot build: {why}")],
                    definition: vec![serde_json::json!([chart, version])],
                    has_unknown_inputs: true,
                    ..Release::default()
                }),
                built => releases.extend(built?.into_iter().filter(|it| it.name == *name)),
            }
        }
        Ok(releases)
    }

    /// A build would fetch each chart, so it is given an empty one in their place. It still prints their names.
    async fn build(&self, selector: &[&str]) -> Result<Vec<Release>, HelmfileError> {
        let chart = self.scratch.join("no-chart");
        let write = |()| {
            std::fs::write(
                chart.join(CHART_FILE),
                "{apiVersion: v2, name: none, version: 0.0.0}",
            )
        };
        std::fs::create_dir_all(&chart)
            .and_then(write)
            .map_err(output_error)?;
        let chart = chart.to_string_lossy();
        let built = self
            .run(&[&["--chart", &chart], selector, &["build", "--embed-values"]].concat())
            .await?;
        let mut releases = Vec::new();
        for document in format!("\n{built}").split("\n---\n#  Source: ").skip(1) {
            let (source, rest) = document.split_once('\n').unwrap_or_default();
            let state =
                yaml::parse_value(rest, Extent::Whole).map_err(|it| output_error(it.message))?;
            let state: State = serde_path_to_error::deserialize(state).map_err(output_error)?;
            releases.extend(
                state
                    .releases
                    .iter()
                    .map(|it| release(it, &state, self.file, source.as_ref())),
            );
        }
        Ok(releases)
    }

    async fn run(&self, words: &[&str]) -> Result<String, HelmfileError> {
        let (output, folder) = (
            self.scratch.join("helmfile.out"),
            self.file.parent().unwrap_or(self.file),
        );
        let cmd = Cmd::new("helmfile").args([
            "--quiet",
            "--no-color",
            "--allow-no-matching-release",
            "--file",
        ]);
        let cmd = cmd
            .arg(self.file)
            .args(self.environment.iter().flat_map(|it| ["--environment", it]));
        let cmd = cmd.args(words).dir(folder).stdout_to(&output);
        let cmd = cmd
            .env("HELMFILE_UPGRADE_NOTICE_DISABLED", "1")
            .env("HELMFILE_CACHE_HOME", self.scratch.join("cache"));
        let finished = self.runner.query(&cmd).await?;
        if !finished.exit.is_success() {
            let said = finished
                .output
                .lines()
                .filter(|it| !it.starts_with("WARNING") && !it.trim().is_empty());
            let said = Vec::from_iter(said.take(3)).join(" ");
            return Err(HelmfileError::Refused(self.runner.recorder.mask(&said)));
        }
        std::fs::read_to_string(&output).map_err(output_error)
    }
}

fn output_error(error: impl ToString) -> HelmfileError {
    HelmfileError::Output(error.to_string())
}

/// `source` is the file that has it: `place`, or one that that includes.
fn release(spec: &Spec, state: &State, place: &Path, source: &Path) -> Release {
    let need = |it: &String| {
        let mut parts = it.rsplit('/').map(str::to_owned);
        let (name, namespace) = (parts.next().unwrap_or_default(), parts.next());
        let namespace = namespace.unwrap_or(spec.namespace.clone());
        Name { namespace, name }
    };
    let mut release = Release {
        place: place.to_owned(),
        name: Name {
            namespace: spec.namespace.clone(),
            name: spec.name.clone(),
        },
        needs: spec.needs.iter().map(need).collect(),
        ..Release::default()
    };
    for key in UNFOLLOWED_KEYS {
        let given = spec.rest.get(key).or(state.helm_defaults.get(key));
        if let Some(value) = given.filter(|it| !it.is_null() && **it != false && **it != "") {
            release.does_not_follow(format!("its `{key}`"), value);
        }
    }
    let folder = source.parent().unwrap_or(source);
    let Some(mut package) = package(spec, state, folder, &mut release) else {
        let definition = serde_json::json!([spec.chart, spec.version, spec.values]);
        release.does_not_follow(
            format!(
                "its chart {}, which is in none of its repositories",
                spec.chart
            ),
            &definition,
        );
        return release;
    };
    package.release = Some(spec.name.clone());
    if !spec.namespace.is_empty() {
        package.namespace.clone_from(&spec.namespace);
    }
    if package.source.is_chart() {
        add_values(spec, folder, &mut package, &mut release);
    } else if !spec.values.is_empty() {
        release.does_not_follow(
            "values for what is no chart",
            &serde_json::json!(spec.values),
        );
    }
    release.package = Some(package);
    release
}

fn package(spec: &Spec, state: &State, folder: &Path, release: &mut Release) -> Option<Package> {
    let (chart, version) = (&*spec.chart, spec.version.as_deref());
    let (local, mut repositories) = (normalized(&folder.join(chart)), Vec::new());
    for repository in &state.repositories {
        repositories.push(repository.with_login(&mut release.logins));
    }
    let (prefix, name) = chart.split_once('/').unwrap_or_default();
    let mut package = if local.exists() {
        let mut package = Package::new(of_path(local));
        repositories.retain(|it| Repository::is_url(&it.url) && package.source.is_chart());
        package.repositories = repositories;
        package
    } else if chart.starts_with("oci://") || chart.starts_with("http") && chart.ends_with(".tgz") {
        Package::new(remote_chart(chart, None, version))
    } else {
        let repository = repositories
            .into_iter()
            .find(|it| it.name.as_deref() == Some(prefix))?;
        let mut package = Package::new(remote_chart(&repository.url, Some(name), version));
        package.access = repository.access;
        package
    };
    package.access.plain_http |= spec.plain_http && package.source.is_chart();
    Some(package)
}

fn of_path(path: PathBuf) -> Source {
    if path.is_file() || path.join(CHART_FILE).is_file() {
        Source::Chart(Chart::Local(path))
    } else if kustomization::file_in(&path).is_some() {
        Source::Kustomize(Location::Path(path))
    } else {
        Source::Manifests(vec![Location::Path(path)])
    }
}

impl ChartRepository {
    /// A scenario names a login by its variables, which are added to `logins`.
    fn with_login(&self, logins: &mut Vec<(String, String)>) -> Repository {
        let mut access = Access {
            plain_http: self.plain_http,
            ..Access::default()
        };
        if !self.username.is_empty() && !self.password.is_empty() {
            let hash = hex::encode_upper(Sha256::digest(format!("{} {}", self.url, self.username)));
            let [user, password] =
                ["USER", "PASSWORD"].map(|it| format!("HELMFILE_{hash:.8}_{it}"));
            logins.extend([
                (user.clone(), self.username.clone()),
                (password.clone(), self.password.clone()),
            ]);
            (access.username_env, access.password_env) = (Some(user), Some(password));
        }
        let has_scheme = !self.oci || self.url.contains("://");
        Repository {
            url: if has_scheme {
                self.url.clone()
            } else {
                format!("oci://{}", self.url)
            },
            name: Some(self.name.clone()),
            access,
        }
    }
}

fn add_values(spec: &Spec, folder: &Path, package: &mut Package, release: &mut Release) {
    for more in spec.values.iter().flatten() {
        values::merge(&mut package.values, more.clone());
    }
    let is_reference: fn(&str) -> bool = |it| it.contains("ref+") && it.contains("://");
    if let Some(key) = values::key_where(&package.values, is_reference) {
        release.does_not_follow(format!("the reference to a secret in {key}"), &Value::Null);
    }
    let escaped = |it: &String| {
        it.replace(',', "\\,")
            .replace('{', "\\{")
            .replace('}', "\\}")
    };
    let all = spec
        .set
        .iter()
        .map(|it| ("--set", it))
        .chain(spec.set_string.iter().map(|it| ("--set-string", it)));
    for (
        flag,
        Assignment {
            name,
            value,
            values,
            file,
        },
    ) in all
    {
        let value = match (&values[..], &**file) {
            _ if is_reference(value) => {
                release.does_not_follow(
                    format!("the reference to a secret in {name}"),
                    &value.as_str().into(),
                );
                continue;
            }
            ([], "") => escaped(value),
            (_, "") => format!(
                "{{{}}}",
                Vec::from_iter(values.iter().map(escaped)).join(",")
            ),
            _ => {
                let content = std::fs::read_to_string(folder.join(file)).ok();
                release.does_not_follow(format!("the file that sets {name}"), &content.into());
                continue;
            }
        };
        let assignment = format!("{}={value}", escaped(name));
        match flag {
            "--set" => package.set.push(assignment),
            _ => package
                .helm_args
                .extend(HelmFlag::group(&[flag.into(), assignment])),
        }
    }
    if spec
        .rest
        .get("skipSchemaValidation")
        .is_some_and(|it| *it == true)
    {
        package
            .helm_args
            .extend(HelmFlag::split("--skip-schema-validation"));
    }
}
