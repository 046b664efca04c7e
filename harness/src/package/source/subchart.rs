//! A chart that may serve as another's dependency.

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use flate2::read::GzDecoder;

use crate::package::helm::metadata::{CHART_FILE, ChartMetadata};

/// Known by its Chart.yaml, as Helm knows it, and not by its file's name.
pub struct Subchart {
    /// An archive or a folder.
    pub path: PathBuf,
    pub name: String,
    pub version: String,
}

impl Subchart {
    pub fn at(path: &Path) -> Option<Self> {
        let metadata = ChartMetadata::find(path).or_else(|| metadata_in_archive(path))?;
        Some(Self {
            path: path.to_owned(),
            name: metadata.name,
            version: metadata.version.unwrap_or_default(),
        })
    }

    /// What Helm loads from the chart's `charts/`.
    pub fn all_in(chart: &Path) -> Vec<Self> {
        let entries = chart
            .join("charts")
            .read_dir()
            .into_iter()
            .flatten()
            .flatten();
        let entries =
            entries.filter(|it| !it.file_name().to_string_lossy().starts_with(['.', '_']));
        let mut paths = Vec::from_iter(entries.map(|it| it.path()));
        paths.sort();
        paths.iter().filter_map(|it| Self::at(it)).collect()
    }
}

fn metadata_in_archive(path: &Path) -> Option<ChartMetadata> {
    let file = (path.extension()? == "tgz").then(|| File::open(path))?;
    let mut archive = tar::Archive::new(GzDecoder::new(file.ok()?));
    let is_own = |path: &Path| path.iter().skip(1).eq([CHART_FILE]);
    let mut entries = archive.entries().ok()?.map_while(Result::ok);
    let mut entry = entries.find(|it| it.path().is_ok_and(|it| is_own(&it)))?;
    let mut bytes = Vec::new();
    entry.read_to_end(&mut bytes).ok()?;
    Some(ChartMetadata::parse(&bytes))
}
