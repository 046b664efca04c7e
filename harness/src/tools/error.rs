//! Why a program or a file could not be found or fetched.

use std::io;
use std::path::{Path, PathBuf};

use crate::complaint::Outage;

#[derive(Debug, thiserror::Error)]
pub enum ToolError {
    #[error("cannot tell where the user's cache folder is. Set KINDWALK_HOME to a folder.")]
    NoHome,
    #[error("cannot write to {}: {source}. Check its permissions and the free space.", path.display())]
    Write { path: PathBuf, source: io::Error },
    #[error(
        "{wanted} is neither on PATH nor in the tool cache, and --offline forbids installing it.\
         {rejected} Put it on PATH, or run once without --offline."
    )]
    OfflineTool { wanted: String, rejected: String },
    #[error("--offline forbids downloading {url}. Use a local copy, or run without --offline.")]
    OfflineDownload { url: String },
    #[error("cannot download {url}: {reason}")]
    Download { url: String, reason: String },
    #[error("cannot download {url}: {outage}\n{reason}")]
    Outage {
        url: String,
        outage: Outage,
        reason: String,
    },
    #[error(
        "{url} has SHA-256 {actual}, but its makers publish {expected}. Nothing was installed. \
         Try again; if it stays so, something on the way alters downloads."
    )]
    Mismatch {
        url: String,
        expected: String,
        actual: String,
    },
    #[error("{what} is not usable: {reason}. Nothing was installed.")]
    Unusable { what: String, reason: String },
    #[error("{0}")]
    Unsupported(String),
    #[error("{0}")]
    Conda(String),
    #[error(
        "cannot install {wanted}; put it on PATH yourself, or fix one of these.\n{}",
        failures.iter().map(|failure| format!("- {failure}")).collect::<Vec<_>>().join("\n")
    )]
    Install {
        wanted: String,
        failures: Vec<ToolError>,
    },
    #[error("KINDWALK_HELM is `{choice}`, but {reason}. Name another Helm, or unset it.")]
    HelmChoice { choice: String, reason: String },
    #[error("stopped while finding or fetching a file")]
    Stopped,
}

impl ToolError {
    pub(super) fn writing(path: &Path) -> impl FnOnce(io::Error) -> Self + use<> {
        let path = path.to_owned();
        |source| Self::Write { path, source }
    }

    pub(super) fn unusable(what: impl ToString, reason: impl ToString) -> Self {
        Self::Unusable {
            what: what.to_string(),
            reason: reason.to_string(),
        }
    }
}
