//! Tells what kind of package an argument names.

use std::path::{Path, PathBuf};

use serde::Serialize;

const KUSTOMIZATIONS: [&str; 3] = ["kustomization.yaml", "kustomization.yml", "Kustomization"];
const LONGEST_NAME: usize = 40;

/// The keys of a package that say where it comes from.
#[derive(Clone, Debug, Serialize)]
pub struct Source {
    #[serde(flatten)]
    pub place: Place,
    #[serde(skip_serializing_if = "Option::is_none")]
    repo: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    version: Option<String>,
}

/// An absolute path, a URL, or a name in a repository.
#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Place {
    Chart(String),
    Kustomize(String),
    Manifests(String),
}

impl Source {
    pub fn detect(text: &str, repo: Option<&str>) -> Result<Self, String> {
        let mut source = Self {
            place: Place::Chart(text.into()),
            repo: None,
            version: None,
        };
        let is_git = text.starts_with("git@") || text.starts_with("github.com/");
        // With a repository, a bare name is a chart in it even if a folder has that name too.
        let is_name = repo.is_some() && !text.contains('/') && !Path::new(text).is_file();
        if text.starts_with("oci://") || (is_name && !text.starts_with('.')) {
            source.repo = repo.filter(|_| is_name).map(str::to_owned);
            if let Some((chart, version)) = text.rsplit_once('@')
                && !version.contains([':', '/'])
            {
                source.place = Place::Chart(chart.into());
                source.version = Some(version.into());
            }
        } else if text.contains("://") || (is_git && !Path::new(text).exists()) {
            source.place = remote(text, is_git);
        } else {
            source.place = local(Path::new(text))?;
        }
        Ok(source)
    }

    pub fn is_chart(&self) -> bool {
        matches!(self.place, Place::Chart(_))
    }

    pub fn is_from_repo(&self) -> bool {
        self.repo.is_some()
    }

    pub fn location(&mut self) -> &mut String {
        let (Place::Chart(text) | Place::Kustomize(text) | Place::Manifests(text)) =
            &mut self.place;
        text
    }

    /// What the package is called, without its version. It can name a release and a file.
    pub fn name(&self) -> String {
        let (Place::Chart(text) | Place::Kustomize(text) | Place::Manifests(text)) = &self.place;
        let path = text.split(['?', '#']).next().unwrap_or_default();
        let declared = chart_name(Path::new(text)).map(|name| label(&name));
        let parts = path.rsplit('/').map(|part| label(without_version(part)));
        let mut names = declared.into_iter().chain(parts);
        let name = names.find(|name| !name.is_empty());
        name.unwrap_or_else(|| "package".into())
    }
}

fn remote(url: &str, is_git: bool) -> Place {
    let (address, query) = url.split_once('?').unwrap_or((url, ""));
    let path = address.split_once("://").map_or(address, |(_, path)| path);
    let is_file = [".yaml", ".yml", ".json"]
        .iter()
        .any(|end| path.ends_with(end));
    let is_repository = is_git
        || !url.starts_with("http")
        || path.contains("//")
        || path.split('/').any(|part| part.ends_with(".git"))
        || query.split('&').any(|pair| pair.starts_with("ref="));
    if is_archive(path) {
        Place::Chart(url.into())
    } else if is_repository && !is_file {
        Place::Kustomize(url.into())
    } else {
        Place::Manifests(url.into())
    }
}

fn local(given: &Path) -> Result<Place, String> {
    let mut path = real_path(given).map_err(|error| {
        format!("{error}. Name a chart, manifests or a kustomization; NAME@VERSION needs --repo.")
    })?;
    let names_folder = |name: &&str| path.ends_with(name) && path.is_file();
    if KUSTOMIZATIONS
        .iter()
        .chain(&["Chart.yaml"])
        .any(names_folder)
    {
        path.pop();
    }
    let text = path_text(&path)?;
    Ok(if path.join("Chart.yaml").is_file() || is_archive(&text) {
        Place::Chart(text)
    } else if KUSTOMIZATIONS.iter().any(|name| path.join(name).is_file()) {
        Place::Kustomize(text)
    } else {
        Place::Manifests(text)
    })
}

/// Absolute, so that a printed scenario can be saved anywhere.
pub(super) fn real_path(path: &Path) -> Result<PathBuf, String> {
    let unreadable = |error| format!("cannot read `{}`: {error}", path.display());
    path.canonicalize().map_err(unreadable)
}

pub(super) fn path_text(path: &Path) -> Result<String, String> {
    let text = path.to_str().map(str::to_owned);
    text.ok_or_else(|| format!("the path `{}` is not UTF-8; rename it", path.display()))
}

fn is_archive(path: &str) -> bool {
    path.ends_with(".tgz") || path.ends_with(".tar.gz")
}

fn chart_name(folder: &Path) -> Option<String> {
    let file = folder.is_absolute().then(|| folder.join("Chart.yaml"))?;
    let bytes = std::fs::read(file).ok()?;
    let text = crate::manifest::decode(&bytes).ok()?;
    let value = text.lines().find_map(|line| line.strip_prefix("name:"))?;
    value.split_whitespace().next().map(str::to_owned)
}

/// `keda` for `keda-2.19.0.tgz` and `keda:2.19.0`; nothing for `v2.yaml`.
fn without_version(file: &str) -> &str {
    let stem = file.split(['.', ':', '@']).next().unwrap_or_default();
    let (name, last) = stem.rsplit_once(['-', '_']).unwrap_or(("", stem));
    let digits = last.strip_prefix('v').unwrap_or(last);
    let is_version = !digits.is_empty() && digits.chars().all(|c| c.is_ascii_digit());
    if is_version { name } else { stem }
}

/// Starts with a letter, since charts name Services after their release.
fn label(text: &str) -> String {
    let words = text.split(|c: char| !c.is_ascii_alphanumeric());
    let words: Vec<_> = words.filter(|word| !word.is_empty()).collect();
    let label = words.join("-").to_ascii_lowercase();
    let label = label.trim_start_matches(|c: char| !c.is_ascii_alphabetic());
    let label = &label[..label.len().min(LONGEST_NAME)];
    label.trim_end_matches('-').to_owned()
}
