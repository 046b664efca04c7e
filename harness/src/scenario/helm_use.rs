//! Whether a walk needs Helm, which a script may call from any depth.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use super::{Action, CommandCheck, Scenario, Source, Subject};
use crate::yaml::{MAX_SCENARIO_BYTES, read_at_most};

/// How many files are read for one script.
const MAX_FILES: usize = 64;
/// Programs that run a file which the command does not name.
const TASK_RUNNERS: [(&str, &[&str]); 3] = [
    ("make", &["Makefile", "makefile", "GNUmakefile"]),
    ("just", &["justfile", "Justfile", ".justfile"]),
    ("task", &["Taskfile.yml", "Taskfile.yaml"]),
];

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum HelmUse {
    Never,
    /// It has a script.
    Possible,
    /// A file that a script runs names Helm.
    Likely,
    /// It has a chart, or a script that names Helm.
    Certain,
}

impl Scenario {
    pub fn helm_use(&self) -> HelmUse {
        let mut uses = vec![];
        for package in self.packages.values() {
            match &package.source {
                Source::Chart(_) => return HelmUse::Certain,
                Source::Render(script) => uses.push(of_script(script, &package.folder)),
                Source::Manifests(_) | Source::Kustomize(_) => {}
            }
        }
        for step in self.all_steps() {
            if let Some(Action::Run(script)) = &step.action {
                uses.push(of_script(&script.text, &script.folder));
            }
            uses.extend((step.verify.iter()).map(|it| of_script(&it.script, &it.folder)));
            for check in &step.expect {
                if let Subject::Command(command @ CommandCheck { exec: None, .. }) = &check.subject
                {
                    uses.push(of_script(&command.script, &command.folder));
                }
            }
        }
        uses.into_iter().max().unwrap_or(HelmUse::Never)
    }
}

fn of_script(script: &str, folder: &Path) -> HelmUse {
    if script.contains("helm") {
        return HelmUse::Certain;
    }
    let (mut unread, mut read) = (files_run_by(script, folder), HashSet::new());
    while let Some(file) = unread.pop().filter(|_| read.len() < MAX_FILES) {
        if !read.insert(file.clone()) {
            continue;
        }
        let bytes = read_at_most(&file, MAX_SCENARIO_BYTES).unwrap_or_default();
        let text = String::from_utf8(bytes).unwrap_or_default();
        if words(&text).any(|word| word.rsplit('/').next() == Some("helm")) {
            return HelmUse::Likely;
        }
        unread.extend(files_run_by(&text, folder));
        unread.extend(files_run_by(&text, file.parent().unwrap_or(folder)));
    }
    HelmUse::Possible
}

/// The files that the text names, and those that its task runners read in the folders that it names.
fn files_run_by(text: &str, folder: &Path) -> Vec<PathBuf> {
    let words: HashSet<&str> = words(text).collect();
    // What is left of `$(dirname "$0")/lib.sh` starts with a slash.
    let path = |word: &&str| folder.join(word.trim_start_matches('/'));
    let mut paths = Vec::from_iter(words.iter().map(path));
    let mut folders = Vec::from_iter(paths.iter().filter(|path| path.is_dir()).cloned());
    folders.push(folder.to_owned());
    let runners = TASK_RUNNERS.iter().filter(|(name, _)| words.contains(name));
    for name in runners.flat_map(|(_, files)| *files) {
        paths.extend(folders.iter().map(|folder| folder.join(name)));
    }
    paths.retain(|path| path.is_file());
    let mut files = Vec::from_iter(paths.iter().flat_map(|path| path.canonicalize()));
    files.sort();
    files
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    let is_in_word = |c: char| c.is_alphanumeric() || "._-/".contains(c);
    text.split(move |c| !is_in_word(c))
        .filter(|it| !it.is_empty())
}
