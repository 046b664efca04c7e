//! Works out what kind of package an argument names.

use std::path::{Path, PathBuf};

use super::repository::charts_in;
use crate::manifest;
use crate::manifest::chart::{CHART_FILE, ChartMetadata};
use crate::package::KUSTOMIZATIONS;
use crate::platform::is_helmfile;
use crate::record::masking::without_login;
use crate::scenario::{Chart, ChartRef, Location, Source};

const MAX_NAME: usize = 40;

/// A local source gets an absolute path.
pub fn detect(text: &str, repo: Option<&str>) -> Result<Source, String> {
    let is_git = text.starts_with("git@") || text.starts_with("github.com/");
    // With a repository, a bare name is a chart in it even if a folder has that name too.
    let is_name = repo.is_some() && !text.contains('/') && !Path::new(text).is_file();
    if text.starts_with("oci://") || (is_name && !text.starts_with('.')) {
        let mut parts = text.rsplit_once('@');
        parts.take_if(|(_, version)| version.contains([':', '/']) && !version.starts_with("last:"));
        Ok(Source::Chart(Chart::Remote(ChartRef {
            reference: parts.map_or(text, |(chart, _)| chart).into(),
            repo: repo.filter(|_| is_name).map(str::to_owned),
            version: parts.map(|(_, version)| version.into()),
        })))
    } else if text.contains("://") || (is_git && !Path::new(text).exists()) {
        Ok(remote(text, is_git))
    } else {
        local(Path::new(text))
    }
}

/// What the package is called, without its version. It can name a release and a file.
pub fn name(source: &Source) -> String {
    let location = |location: &Location| match location {
        Location::Path(path) => path.display().to_string(),
        Location::Url(url) => url.clone(),
    };
    let text = match source {
        Source::Chart(chart) => chart.reference().reference,
        Source::Kustomize(only) => location(only),
        Source::Manifests(all) => all.first().map(location).unwrap_or_default(),
        Source::Render(_) => String::new(),
    };
    let text = without_login(&text);
    let path = text.split(['?', '#']).next().unwrap_or_default();
    let folder = Some(Path::new(&text)).filter(|it| it.is_absolute());
    let declared = folder
        .and_then(ChartMetadata::find)
        .map(|it| label(&it.name));
    let parts = path.rsplit('/').map(|part| label(without_version(part)));
    let mut names = declared.into_iter().chain(parts);
    let name = names.find(|name| !name.is_empty());
    name.unwrap_or_else(|| "package".into())
}

fn remote(url: &str, is_git: bool) -> Source {
    let (address, query) = url.split_once('?').unwrap_or((url, ""));
    let path = address.split_once("://").map_or(address, |(_, path)| path);
    let is_file = matches!(path.rsplit_once('.'), Some((_, "yaml" | "yml" | "json")));
    let is_repository = is_git
        || !url.starts_with("http")
        || path.contains("//")
        || path.split('/').any(|part| part.ends_with(".git"))
        || query.split('&').any(|pair| pair.starts_with("ref="));
    if is_archive(path) {
        Source::Chart(Chart::Remote(ChartRef {
            reference: url.into(),
            ..ChartRef::default()
        }))
    } else if is_repository && !is_file {
        Source::Kustomize(Location::Url(url.into()))
    } else {
        Source::Manifests(vec![Location::Url(url.into())])
    }
}

fn local(given: &Path) -> Result<Source, String> {
    let advice = ". Name a chart, manifests or a kustomization; NAME@VERSION needs --repo.";
    let mut path =
        real_path(given).map_err(|error| error + if given.exists() { "" } else { advice })?;
    let mut folder_markers = KUSTOMIZATIONS.iter().chain(&[CHART_FILE]);
    if path.is_file() && folder_markers.any(|name| path.ends_with(name)) {
        path.pop();
    }
    if path.join(CHART_FILE).is_file() || is_archive(&path.to_string_lossy()) {
        Ok(Source::Chart(Chart::Local(path)))
    } else if KUSTOMIZATIONS.iter().any(|name| path.join(name).is_file()) {
        Ok(Source::Kustomize(Location::Path(path)))
    } else if only_holds_charts(&path) {
        let given = given.display();
        Err(format!(
            "`{given}` is a folder of charts. Name one of them, or audit each: `kindwalk audit --all {given}`."
        ))
    } else if is_helmfile(&path) {
        let given = given.display();
        Err(format!(
            "`{given}` is a helmfile, which lists releases and holds no manifests. Audit it with `kindwalk audit --from {given}`."
        ))
    } else {
        Ok(Source::Manifests(vec![Location::Path(path)]))
    }
}

/// Whether a real folder has charts further down, and is no package itself.
pub fn only_holds_charts(folder: &Path) -> bool {
    let has = |name: &&str| folder.join(name).is_file();
    !KUSTOMIZATIONS.iter().chain(&[CHART_FILE]).any(has)
        && !charts_in(folder).is_empty()
        && manifest::read(folder).is_err()
}

/// Absolute, so that a printed scenario can be saved anywhere, and UTF-8, so that it can be printed.
pub fn real_path(path: &Path) -> Result<PathBuf, String> {
    match path.canonicalize() {
        Ok(real) if real.to_str().is_some() => Ok(real),
        Ok(real) => Err(format!(
            "the path `{}` is not UTF-8; rename it",
            real.display()
        )),
        Err(error) => Err(format!("cannot read `{}`: {error}", path.display())),
    }
}

fn is_archive(path: &str) -> bool {
    path.ends_with(".tgz") || path.ends_with(".tar.gz")
}

/// `operator` for `operator-2.19.0.tgz` and `operator:2.19.0`; nothing for `v2.yaml`.
fn without_version(file: &str) -> &str {
    let stem = file.split(['.', ':', '@']).next().unwrap_or_default();
    let (name, last) = stem.rsplit_once(['-', '_']).unwrap_or(("", stem));
    let digits = last.strip_prefix('v').unwrap_or(last);
    let is_version = !digits.is_empty() && digits.chars().all(|c| c.is_ascii_digit());
    if is_version { name } else { stem }
}

/// A path or a version, as a part of a walk's name.
pub fn words(text: &str) -> String {
    let words = text.split(|c: char| !c.is_alphanumeric() && c != '.');
    let words = words
        .map(|it| it.trim_matches('.'))
        .filter(|it| !it.is_empty());
    Vec::from_iter(words).join("-")
}

/// Starts with a letter, since charts name Services after their release.
fn label(text: &str) -> String {
    let words = text.split(|c: char| !c.is_ascii_alphanumeric());
    let words: Vec<_> = words.filter(|word| !word.is_empty()).collect();
    let label = words.join("-").to_ascii_lowercase();
    let label = label.trim_start_matches(|c: char| !c.is_ascii_alphabetic());
    let label = &label[..label.len().min(MAX_NAME)];
    label.trim_end_matches('-').to_owned()
}
