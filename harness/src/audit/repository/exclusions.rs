//! The charts that `--exclude` and ct.yaml leave out.

use std::path::{Component, Path, PathBuf};

use crate::paths::follow;

pub struct Exclusions {
    /// Such as `shop` and `stable/shop`.
    endings: Vec<PathBuf>,
    /// Where each entry leads from the working folder.
    folders: Vec<PathBuf>,
}

impl Exclusions {
    pub fn new(entries: &[String], here: &Path) -> Self {
        let entries = entries.iter().map(|it| it.trim());
        let entries = Vec::from_iter(entries.filter(|it| !it.is_empty()).map(PathBuf::from));
        let is_ending =
            |it: &&PathBuf| it.components().all(|it| matches!(it, Component::Normal(_)));
        Self {
            endings: entries.iter().filter(is_ending).cloned().collect(),
            folders: Vec::from_iter(entries.iter().map(|it| follow(&here.join(it)).real)),
        }
    }

    pub fn has(&self, folder: &Path) -> bool {
        self.endings.iter().any(|it| folder.ends_with(it))
            || self.folders.iter().any(|it| it == folder)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_entry_leaves_out_only_the_chart_that_it_names() {
        let excludes = |entry: &str| {
            Exclusions::new(&[entry.into()], "/repo".as_ref()).has("/repo/charts/shop".as_ref())
        };
        for entry in [
            "shop",
            " shop/",
            "charts/shop",
            "./charts//shop",
            "../repo/charts/shop",
        ] {
            assert!(excludes(entry), "{entry}");
        }
        for entry in ["", " ", ".", "./", "././", "/", "..", "./shop", "hop"] {
            assert!(!excludes(entry), "{entry}");
        }
    }
}
