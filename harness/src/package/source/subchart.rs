//! A chart that may serve as another's dependency.

use std::fs::DirEntry;
use std::path::{Path, PathBuf};

use crate::manifest::chart::{CHART_FILE, ChartMetadata};
use crate::package::helm::chart_files;

/// Known by its Chart.yaml, as Helm knows it, and not by its file's name.
#[derive(Clone)]
pub struct Subchart {
    /// An archive or a folder.
    pub path: PathBuf,
    pub name: String,
    pub version: String,
}

impl Subchart {
    pub fn at(path: &Path) -> Option<Self> {
        (path.is_dir() || path.extension()? == "tgz").then_some(())?;
        let metadata = ChartMetadata::parse(&chart_files::read(path, CHART_FILE)?);
        Some(Self {
            path: path.to_owned(),
            name: metadata.name,
            version: metadata.version.unwrap_or_default(),
        })
    }

    /// What Helm loads from the chart's `charts/`.
    pub fn all_in(chart: &Path) -> Vec<Self> {
        let entries = chart.join("charts").read_dir().into_iter().flatten();
        let is_loaded = |it: &DirEntry| !it.file_name().to_string_lossy().starts_with(['.', '_']);
        let mut paths = Vec::from_iter(entries.flatten().filter(is_loaded).map(|it| it.path()));
        paths.sort();
        paths.iter().filter_map(|it| Self::at(it)).collect()
    }
}
