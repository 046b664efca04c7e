//! The Git repository that a team's files are in.

use std::path::{Path, PathBuf};

use regex::regex;

use crate::manifest::chart::CHART_FILE;
use crate::paths::normalized;

#[derive(Clone)]
pub struct Repository {
    /// Of the working tree, or of a copy of a commit.
    pub root: PathBuf,
    /// Their URLs.
    pub remotes: Vec<String>,
}

impl Repository {
    /// By its last part, since forks and mirrors have the same files. With no remote, any URL may be its own.
    pub fn has_url(&self, url: &str) -> bool {
        let name = |url: &str| {
            let last = url
                .trim_end_matches('/')
                .rsplit(['/', ':'])
                .next()
                .unwrap_or_default();
            last.trim_end_matches(".git").to_lowercase()
        };
        self.remotes.is_empty() || self.remotes.iter().any(|it| name(it) == name(url))
    }

    /// `None` if the path leads outside.
    pub fn path(&self, path: impl AsRef<Path>) -> Option<PathBuf> {
        let path = path.as_ref();
        let whole = normalized(&self.root.join(path.strip_prefix("/").unwrap_or(path)));
        whole.starts_with(&self.root).then_some(whole)
    }

    pub fn chart(&self, path: &str) -> Option<PathBuf> {
        self.path(path)
            .filter(|it| it.is_file() || it.join(CHART_FILE).is_file())
    }
}

/// A tag or a commit. A branch stands for the files at hand, which are what it is about to have.
pub fn pinned_ref(revision: &str) -> Option<String> {
    let is_pinned = regex!(r"\d+\.\d+|^v\d+$|^[0-9a-f]{7,40}$|^refs/tags/").is_match(revision);
    is_pinned.then(|| revision.to_owned())
}
