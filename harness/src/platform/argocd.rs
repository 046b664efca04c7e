//! Argo CD's Applications. Their destination gives the namespace, and nothing else.

use std::path::{Path, PathBuf};

use serde::Deserialize;
use serde_json::Value;

use super::kustomization;
use super::layout::{Layout, yaml_files};
use super::manifests::Manifest;
use super::release::{Release, remote_chart};
use super::repository::{Repository, pinned_ref};
use super::values;
use crate::kube::argocd::{IgnoredDifferences, wave};
use crate::manifest::chart::CHART_FILE;
use crate::record::Via;
use crate::record::masking::without_login;
use crate::scenario::{ArgoCd, Chart, HelmFlag, Location, Package, Source, Values};

const GROUP: &str = "argoproj.io";

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Spec {
    source: Option<AppSource>,
    sources: Vec<AppSource>,
    destination: Destination,
    sync_policy: SyncPolicy,
    ignore_differences: Vec<IgnoredDifferences>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Destination {
    namespace: String,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct SyncPolicy {
    automated: Option<Automated>,
    sync_options: Vec<String>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Automated {
    enabled: Option<bool>,
    prune: bool,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct AppSource {
    #[serde(rename = "repoURL")]
    repo_url: String,
    chart: Option<String>,
    path: Option<String>,
    target_revision: String,
    r#ref: Option<String>,
    helm: Helm,
    kustomize: Values,
    directory: Values,
    plugin: Option<Value>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Helm {
    release_name: Option<String>,
    value_files: Vec<String>,
    ignore_missing_value_files: bool,
    values: String,
    values_object: Option<Values>,
    parameters: Vec<Parameter>,
    file_parameters: Vec<Value>,
    skip_crds: bool,
    skip_schema_validation: bool,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Parameter {
    name: String,
    value: String,
    force_string: bool,
}

/// An application needs those of the lower waves beside it, as in an app of apps.
pub fn releases(manifests: &[Manifest], repository: &Repository) -> Vec<Release> {
    let is_wanted = |it: &&Manifest| it.is(GROUP, "Application") || it.is(GROUP, "ApplicationSet");
    let wave_of = |it: &Manifest| wave(&it.body["metadata"]["annotations"]);
    let folder = |it: &Manifest| {
        it.place
            .ancestors()
            .find(|it| it.is_dir())
            .map(Path::to_owned)
    };
    let mut all = Vec::from_iter(manifests.iter().filter(is_wanted));
    all.sort_by_key(|it| wave_of(it));
    let mut releases = Vec::new();
    for manifest in &all {
        let earlier = all
            .iter()
            .filter(|it| wave_of(it) < wave_of(manifest) && folder(it) == folder(manifest));
        let mut release = Release {
            place: manifest.place.clone(),
            name: manifest.name(),
            needs: earlier.map(|it| it.name()).collect(),
            ..Release::default()
        };
        match read(manifest, repository, &mut release) {
            Ok(None) => continue,
            Ok(package) => release.package = package,
            Err(what) => release.does_not_follow(what, &manifest.body["spec"]),
        }
        releases.push(release);
    }
    releases
}

/// `None` for an app of apps, whose applications are read for themselves.
fn read(
    manifest: &Manifest,
    repository: &Repository,
    release: &mut Release,
) -> Result<Option<Package>, String> {
    if manifest.is(GROUP, "ApplicationSet") {
        release.has_unknown_inputs = true;
        return Err("an ApplicationSet".into());
    }
    let spec: Spec = manifest.spec()?;
    let sources = match &spec.sources[..] {
        [] => spec.source.as_slice(),
        several => several,
    };
    let is_rendered =
        |it: &&AppSource| it.chart.is_some() || it.path.is_some() || it.r#ref.is_none();
    let mut rendered = Vec::from_iter(sources.iter().filter(is_rendered));
    rendered.sort_by_key(|it| it.chart.is_none());
    let Some((own, others)) = rendered.split_first() else {
        return Err("an Application with no `source`".into());
    };
    if own.plugin.is_some() {
        release.has_unknown_inputs = true;
        return Err("a config management plugin".into());
    }
    let (definition, mut package) = (&manifest.body["spec"], package(own, repository)?);
    if !package.source.is_chart() && holds_only_releases(&package.source) {
        return Ok(None);
    }
    if !others.is_empty() {
        release.has_unknown_inputs = true;
        release.does_not_follow("more than one of its `sources`", definition);
    }
    let directory = own.directory.keys().filter(|it| *it != "recurse");
    for (part, key) in directory
        .map(|it| ("directory", it))
        .chain(own.kustomize.keys().map(|it| ("kustomize", it)))
    {
        release.does_not_follow(format!("its `{part}.{key}`"), definition);
    }
    if package.source.is_chart() {
        add_values(own, sources, repository, &mut package, release);
    }
    // Argo CD passes over an option that it does not know.
    let options = spec.sync_policy.sync_options.iter();
    package.argocd.sync_options = options
        .filter_map(|it| ArgoCd::check_sync_option(it).ok())
        .collect();
    let automated = spec
        .sync_policy
        .automated
        .filter(|it| it.enabled != Some(false));
    release.never_prunes = automated.is_some_and(|it| !it.prune);
    package.release = own
        .helm
        .release_name
        .clone()
        .or(Some(release.name.name.clone()));
    if !spec.destination.namespace.is_empty() {
        package.namespace = spec.destination.namespace;
    }
    (package.via, package.argocd.ignore_differences) = (Via::ArgoCd, spec.ignore_differences);
    Ok(Some(package))
}

fn package(source: &AppSource, repository: &Repository) -> Result<Package, String> {
    let (url, revision) = (&*source.repo_url, &*source.target_revision);
    if source.chart.is_some() || url.starts_with("oci://") {
        // A registry's address has no scheme.
        let url = if url.contains("://") {
            url.into()
        } else {
            format!("oci://{url}")
        };
        let name = source
            .chart
            .as_deref()
            .filter(|_| !source.repo_url.starts_with("oci://"));
        return Ok(Package::new(remote_chart(&url, name, Some(revision))));
    }
    let given = source.path.as_deref().unwrap_or(".");
    let folder = repository
        .path(given)
        .filter(|it| repository.has_url(url) && it.is_dir());
    let folder = folder.ok_or_else(|| {
        format!(
            "its path {given} of {}, which is not in this checkout",
            without_login(url)
        )
    })?;
    let mut package = Package::new(if folder.join(CHART_FILE).is_file() {
        Source::Chart(Chart::Local(folder))
    } else if kustomization::file_in(&folder).is_some() {
        Source::Kustomize(Location::Path(folder))
    } else if source.directory.get("recurse").is_some_and(|it| it == true) {
        Source::Manifests(
            yaml_files(&folder)
                .into_iter()
                .map(Location::Path)
                .collect(),
        )
    } else {
        Source::Manifests(vec![Location::Path(folder)])
    });
    package.git_ref = pinned_ref(revision);
    Ok(package)
}

fn holds_only_releases(source: &Source) -> bool {
    let locations = match source {
        Source::Kustomize(only) => std::slice::from_ref(only),
        Source::Manifests(all) => all,
        Source::Chart(_) | Source::Render(_) => &[],
    };
    let mut layouts = locations.iter().filter_map(|it| match it {
        Location::Path(path) => Some(Layout::of(path)),
        Location::Url(_) => None,
    });
    layouts.any(|it| !it.kustomizations.is_empty() || !it.manifests.is_empty())
}

fn add_values(
    own: &AppSource,
    all: &[AppSource],
    repository: &Repository,
    package: &mut Package,
    release: &mut Release,
) {
    let helm = &own.helm;
    let is_remote = matches!(package.source, Source::Chart(Chart::Remote(_)));
    // A chart reads its own values.yaml anyway.
    for name in helm
        .value_files
        .iter()
        .filter(|it| !(is_remote && *it == "values.yaml"))
    {
        let file = values_file(name, own, all, repository);
        if helm.ignore_missing_value_files && file.as_ref().is_ok_and(|it| !it.exists()) {
            continue;
        }
        let content = file
            .as_ref()
            .ok()
            .and_then(|it| std::fs::read_to_string(it).ok());
        match file.and_then(|it| values::read(&it)) {
            Ok(more) => values::merge(&mut package.values, more),
            Err(why) => release.does_not_follow(
                format!("its values file {name}, since {why}"),
                &content.into(),
            ),
        }
    }
    match helm
        .values_object
        .clone()
        .map_or_else(|| values::parse(helm.values.as_bytes()), Ok)
    {
        Ok(more) => values::merge(&mut package.values, more),
        Err(why) => release.does_not_follow(
            format!("its `helm.values`, since {why}"),
            &helm.values.as_str().into(),
        ),
    }
    for Parameter {
        name,
        value,
        force_string,
    } in &helm.parameters
    {
        // Argo CD escapes a comma, unless the value is a list.
        let is_list = value.starts_with('{') && value.ends_with('}');
        let escaped = if is_list {
            value.clone()
        } else {
            value.replace("\\,", ",").replace(',', "\\,")
        };
        let assignment = format!("{name}={escaped}");
        if value.contains("$ARGOCD_") || value.contains("${ARGOCD_") {
            release.does_not_follow(
                format!("the variable in its parameter {name}"),
                &value.as_str().into(),
            );
        } else if *force_string {
            package
                .helm_args
                .extend(HelmFlag::group(&["--set-string".into(), assignment]));
        } else {
            package.set.push(assignment);
        }
    }
    if !helm.file_parameters.is_empty() {
        release.has_unknown_inputs = true;
        release.does_not_follow(
            "its `helm.fileParameters`",
            &helm.file_parameters.clone().into(),
        );
    }
    if helm.skip_schema_validation {
        package
            .helm_args
            .extend(HelmFlag::split("--skip-schema-validation"));
    }
    package.argocd.skip_crds = helm.skip_crds;
}

/// The error completes "since".
fn values_file(
    name: &str,
    own: &AppSource,
    all: &[AppSource],
    repository: &Repository,
) -> Result<PathBuf, String> {
    let (source, path) = match name.strip_prefix('$').and_then(|it| it.split_once('/')) {
        _ if name.contains("://") => return Err("it is a URL, or is for a plugin".into()),
        Some((key, path)) => {
            let source = all.iter().find(|it| it.r#ref.as_deref() == Some(key));
            (
                source.ok_or(format!("no source has `ref: {key}`"))?,
                path.into(),
            )
        }
        None if own.chart.is_some() || own.path.is_none() => {
            return Err("it is inside the chart".into());
        }
        None => (
            own,
            Path::new(own.path.as_deref().unwrap_or_default()).join(name),
        ),
    };
    if let Some(revision) = pinned_ref(&source.target_revision) {
        return Err(format!("it is taken at {revision}"));
    }
    let file = repository
        .path(path)
        .filter(|_| repository.has_url(&source.repo_url));
    file.ok_or("it is in another repository".into())
}
