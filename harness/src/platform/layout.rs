//! Which files under a path hold releases. It runs no program.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use regex::{Regex, regex};
use walkdir::WalkDir;
use wildmatch::WildMatch;

use super::kustomization::{self, files_of_kustomization};
use crate::manifest::chart::CHART_FILE;
use crate::paths::normalized;
use crate::yaml;

#[derive(Default)]
pub struct Layout {
    pub helmfiles: Vec<PathBuf>,
    /// The folders of those that no other includes, and that have a HelmRelease or an Application.
    pub kustomizations: Vec<PathBuf>,
    /// The files with a HelmRelease or an Application that no kustomization has.
    pub manifests: Vec<PathBuf>,
}

impl Layout {
    /// Of a file, or of a folder at any depth.
    pub fn of(path: &Path) -> Self {
        let (mut layout, files) = (Self::default(), yaml_files(path));
        let folders = files
            .iter()
            .filter_map(|it| it.parent())
            .filter(|_| path.is_dir());
        let folders =
            BTreeSet::from_iter(folders.filter(|it| kustomization::file_in(it).is_some()));
        let inputs = Vec::from_iter(folders.iter().map(|it| (*it, files_of_kustomization(it))));
        for (folder, own) in &inputs {
            let file = kustomization::file_in(folder).unwrap_or_default();
            let is_included = inputs
                .iter()
                .any(|(other, its)| other != folder && its.contains(&file));
            let is_component = kustomization::content(folder)["kind"] == "Component";
            if !is_included && !is_component && own.iter().any(|it| has_releases(it)) {
                layout.kustomizations.push(folder.to_path_buf());
            }
        }
        for file in &files {
            let is_taken = inputs
                .iter()
                .any(|(folder, own)| own.contains(file) || file.parent() == Some(folder));
            if is_helmfile(file) {
                layout.helmfiles.push(file.clone());
            } else if !is_taken && has_releases(file) {
                layout.manifests.push(file.clone());
            }
        }
        layout.helmfiles = outermost(layout.helmfiles);
        layout
    }

    pub fn is_empty(&self) -> bool {
        self.helmfiles.is_empty() && self.kustomizations.is_empty() && self.manifests.is_empty()
    }
}

/// Without those in hidden folders and in charts.
pub fn yaml_files(path: &Path) -> Vec<PathBuf> {
    let entries = WalkDir::new(path)
        .sort_by_file_name()
        .into_iter()
        .filter_entry(|it| {
            let is_hidden = it.depth() > 0 && it.file_name().as_encoded_bytes().starts_with(b".");
            !is_hidden && !it.path().join(CHART_FILE).is_file()
        });
    let is_yaml = |it: &walkdir::DirEntry| {
        it.depth() == 0
            || regex!(r"(?i)\.(ya?ml|json|gotmpl)$|^Kustomization$")
                .is_match(&it.file_name().to_string_lossy())
    };
    let files = entries.flatten().filter(is_yaml).map(|it| it.into_path());
    files.filter(|it| it.is_file()).collect()
}

/// Whether the file's text matches, in whichever encoding it was saved. One that is no text does not.
pub fn mentions(file: &Path, pattern: &Regex) -> bool {
    let bytes = std::fs::read(file).unwrap_or_default();
    let text = yaml::decode(&bytes).unwrap_or_else(|_| String::from_utf8_lossy(&bytes));
    pattern.is_match(&text.replace('\r', "\n"))
}

/// By its name, or else by its keys. It may be a template, so it is not parsed.
pub fn is_helmfile(file: &Path) -> bool {
    let name = file.file_name().unwrap_or_default().to_string_lossy();
    let has_keys = || {
        mentions(
            file,
            regex!(r"(?m)^helmfiles:|^releases:(?s:.*)\b(chart|inherit|<<):"),
        ) && !mentions(file, regex!(r"(?m)^kind:"))
    };
    regex!(r"^helmfile\.ya?ml(\.gotmpl)?$").is_match(&name) || has_keys()
}

fn has_releases(file: &Path) -> bool {
    let is_template = file.extension().is_some_and(|it| it == "gotmpl");
    // Other kinds name these two in their references, further in.
    let kinds = regex!(
        r#"(?m)(^(- |  |\{.*)?"?kind"?: *["']?|^ {4}"kind": ")(HelmRelease|Application|ApplicationSet)\b"#
    );
    !is_template
        && mentions(file, regex!(r"helm\.toolkit\.fluxcd\.io/|argoproj\.io/v"))
        && mentions(file, kinds)
}

/// Without those that another one includes or takes as a base: by their name, their folder's, or a pattern.
fn outermost(helmfiles: Vec<PathBuf>) -> Vec<PathBuf> {
    let includes = |outer: &Path, inner: &Path| {
        let text = std::fs::read_to_string(outer).unwrap_or_default();
        let words = text.split(|c: char| c.is_whitespace() || "[]{},\"'".contains(c));
        let mut paths = words
            .filter(|it| it.contains(['.', '/']))
            .map(|it| normalized(&outer.with_file_name(it)));
        let leads_to = |path: PathBuf| {
            let is_folder = inner.parent() == Some(&path) && Some(&*path) != outer.parent();
            is_folder || WildMatch::new(&path.to_string_lossy()).matches(&inner.to_string_lossy())
        };
        outer != inner && regex!(r"(?m)^(helmfiles|bases):").is_match(&text) && paths.any(leads_to)
    };
    let outer = helmfiles
        .iter()
        .filter(|inner| !helmfiles.iter().any(|it| includes(it, inner)));
    outer.cloned().collect()
}
