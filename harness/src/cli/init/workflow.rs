//! The GitHub workflow that `kindwalk init` writes.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use crate::process::Cmd;
use crate::tools::PINS_FILE;

pub const ACCEPT_FILE: &str = "kindwalk-accept.yaml";
const SCRIPT_INDENT: &str = "          ";

pub struct Workflow {
    /// Where kindwalk itself comes from.
    pub repository: Option<String>,
    /// `None` if there is no chart to audit, and empty where ct.yaml names them.
    pub chart_folders: Option<Vec<PathBuf>>,
    pub has_scenarios: bool,
    pub has_submodules: bool,
}

impl Workflow {
    pub fn text(&self) -> String {
        let mut walks = String::new();
        if self.chart_folders.is_some() {
            walks += include_str!("chart-steps.yml.in");
        }
        if self.has_scenarios {
            walks += include_str!("scenario-steps.yml.in");
        }
        let install = include_str!("install.sh").lines().skip(1);
        let install =
            install.map(|line| format!("{SCRIPT_INDENT}{line}").trim_end().to_owned() + "\n");
        let repository = self.repository.as_deref();
        let repository = repository.unwrap_or("${{ vars.KINDWALK_REPOSITORY }}");
        let submodules = match self.has_submodules {
            true => "recursive",
            false => "false",
        };
        // GitHub would take this in a folder's name for an expression.
        let folders = self.folder_arguments().replace("${{", "${{ '${{' }}");
        include_str!("workflow.yml.in")
            .replace("@INSTALL@\n", &String::from_iter(install))
            .replace("@SUBMODULES@", submodules)
            .replace("@WALKS@\n", &walks)
            .replace("@REPOSITORY@", repository)
            .replace("@VERSION@", env!("CARGO_PKG_VERSION"))
            .replace("@PINS@", PINS_FILE)
            .replace("@ACCEPT@", ACCEPT_FILE)
            .replace("@FOLDERS@", &folders)
    }

    /// Each after a space.
    pub fn folder_arguments(&self) -> String {
        let folders = self.chart_folders.iter().flatten();
        folders
            .map(|it| format!(" {}", Cmd::new(it).line()))
            .collect()
    }
}

/// The charts' parents, so that a chart which is added later is found too.
pub fn folders_of(charts: &BTreeSet<PathBuf>) -> Vec<PathBuf> {
    let parents = BTreeSet::from_iter(charts.iter().filter_map(|it| it.parent()));
    let is_outermost = |folder: &&&Path| !folder.ancestors().skip(1).any(|it| parents.contains(it));
    let outermost = parents.iter().filter(is_outermost);
    outermost.map(PathBuf::from).collect()
}

pub fn repository(text: &str) -> Result<String, String> {
    let is_plain = |c: char| c.is_ascii_alphanumeric() || "-._~:/".contains(c);
    if text.chars().all(is_plain) && text.contains("://") {
        return Ok(text.trim_end_matches('/').trim_end_matches(".git").into());
    }
    Err("give a URL with no login in it, such as https://github.com/OWNER/kindwalk".into())
}
