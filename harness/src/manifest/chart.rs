//! Chart.yaml: what a chart says of itself and of its dependencies.

use std::path::{Path, PathBuf};

use regex::regex;
use serde::Deserialize;
use walkdir::WalkDir;

use super::declared::ChartFacts;
use crate::paths::normalized;

pub const CHART_FILE: &str = "Chart.yaml";
/// Has the dependencies of a chart with `apiVersion: v1`.
pub const REQUIREMENTS_FILE: &str = "requirements.yaml";

#[derive(Clone, Default, Deserialize)]
#[serde(default)]
pub struct ChartMetadata {
    pub name: String,
    pub version: Option<String>,
    #[serde(rename = "kubeVersion")]
    pub kube_version: Option<String>,
    #[serde(rename = "appVersion")]
    app_version: Option<String>,
    deprecated: Option<bool>,
    r#type: Option<String>,
    dependencies: Option<Vec<Dependency>>,
}

#[derive(Clone, Default, Deserialize)]
#[serde(default)]
pub struct Dependency {
    pub name: String,
    pub version: Option<String>,
    /// None for one that is only in `charts/`.
    pub repository: Option<String>,
    pub alias: Option<String>,
    /// Keys, with commas between them.
    pub condition: Option<String>,
    pub tags: Option<Vec<String>>,
    #[serde(rename = "import-values")]
    pub import_values: Option<Vec<serde_json::Value>>,
}

impl ChartMetadata {
    /// What cannot be read is empty, since Helm says better what is wrong with it.
    pub fn parse(bytes: &[u8]) -> Self {
        crate::yaml::typed(bytes).unwrap_or_default()
    }

    /// From `helm show chart`, whose warnings would keep the whole from being YAML.
    pub fn as_shown(output: &str) -> Self {
        let is_wanted = |line: &&str| {
            regex!("^(name|version|appVersion|kubeVersion|deprecated): ").is_match(line)
        };
        let lines = output.split_inclusive('\n').filter(is_wanted);
        Self::parse(String::from_iter(lines).as_bytes())
    }

    /// `None` if the folder is no chart.
    pub fn find(folder: &Path) -> Option<Self> {
        let file = folder.join(CHART_FILE);
        file.is_file().then(|| Self::read(&file))
    }

    pub fn facts(&self) -> ChartFacts {
        ChartFacts {
            app_version: self.app_version.clone(),
            kube_version: self.kube_version.clone(),
            is_deprecated: self.deprecated == Some(true),
        }
    }

    pub fn is_library(&self) -> bool {
        self.r#type.as_deref() == Some("library")
    }

    pub fn dependencies(&self) -> &[Dependency] {
        self.dependencies.as_deref().unwrap_or_default()
    }

    fn read(file: &Path) -> Self {
        Self::parse(&std::fs::read(file).unwrap_or_default())
    }
}

impl Dependency {
    pub fn declared_by(chart: &Path) -> Vec<Self> {
        Self::listed_in(chart, [CHART_FILE, REQUIREMENTS_FILE])
    }

    pub fn locked_by(chart: &Path) -> Vec<Self> {
        Self::listed_in(chart, ["Chart.lock", "requirements.lock"])
    }

    /// The versions that it allows. Empty for any.
    pub fn range(&self) -> &str {
        self.version.as_deref().unwrap_or_default()
    }

    pub fn repository(&self) -> &str {
        self.repository.as_deref().unwrap_or_default()
    }

    /// The folder of a `file://` dependency.
    pub fn folder(&self, chart: &Path) -> Option<PathBuf> {
        let path = self.repository().strip_prefix("file://")?;
        Some(normalized(&chart.join(path)))
    }

    /// The second file is that of a chart with `apiVersion: v1`.
    fn listed_in(chart: &Path, files: [&str; 2]) -> Vec<Self> {
        let list = |file| ChartMetadata::read(&chart.join(file)).dependencies;
        files.into_iter().find_map(list).unwrap_or_default()
    }
}

/// What a file or folder reads from elsewhere: the targets of its links, and `file://` dependencies.
/// They may lead through further links.
pub fn outside_inputs(path: &Path) -> Vec<PathBuf> {
    let mut inputs = Vec::new();
    let entries = WalkDir::new(path).follow_root_links(false).into_iter();
    for entry in entries
        .filter_entry(|it| it.file_name() != ".git")
        .flatten()
    {
        let folder = entry.path().parent().unwrap_or(path);
        let target = entry.path().read_link().ok();
        inputs.extend(target.map(|target| folder.join(target)));
        if entry.file_name() == CHART_FILE {
            let dependencies = Dependency::declared_by(folder);
            inputs.extend(dependencies.iter().filter_map(|it| it.folder(folder)));
        }
    }
    inputs.retain(|input| !normalized(input).starts_with(path));
    inputs
}
