//! What a download needs, and whether it is allowed.

use std::path::PathBuf;

use super::pull::Downloads;
use crate::package::{Files, PackageError, Result};
use crate::process::Runner;
use crate::scenario::Location;
use crate::tools::download;

pub struct Fetcher<'a> {
    pub runner: &'a Runner,
    pub files: &'a Files,
    pub offline: bool,
    /// Logins that are not in the environment, by the name of their variable.
    pub variables: &'a [(String, String)],
    pub downloads: &'a Downloads,
}

impl Fetcher<'_> {
    pub async fn location(&self, location: &Location) -> Result<PathBuf> {
        match location {
            Location::Path(path) => Ok(path.clone()),
            Location::Url(url) => {
                let file = self.files.path("download.yaml");
                download(url, &file, self.offline, self.runner).await?;
                Ok(file)
            }
        }
    }

    pub fn need_network(&self, what: &str) -> Result<()> {
        if self.offline {
            return Err(PackageError::Environment(format!(
                "{what} must be downloaded, and --offline forbids that. Point the package at a local copy."
            )));
        }
        Ok(())
    }
}
