//! Why a cluster could not be made or removed.

use std::io;
use std::path::{Path, PathBuf};
use std::time::Duration;

use crate::api::ApiError;
use crate::process::ProcessError;
use crate::tools::ToolError;

#[derive(Debug, thiserror::Error)]
pub enum ClusterError {
    #[error(
        "the kind provider needs Docker or Podman, but {why}. Start one, or use --provider local, \
         which runs no containers."
    )]
    NoEngine { why: String },
    #[error("cannot {verb} {path}: {source}. Check its permissions and the disk's free space.")]
    File {
        verb: &'static str,
        path: PathBuf,
        source: io::Error,
    },
    #[error("the temporary folder {0} cannot go on PATH; set TMPDIR to a folder with a plain name")]
    TempFolder(PathBuf),
    #[error(
        "{path} is not an entry that this kindwalk can trust ({why}), so nothing was removed for \
         it. Remove its cluster yourself, then delete the file."
    )]
    BadEntry { path: PathBuf, why: String },
    #[error("{path} is not a kind config: {why}. Correct it, or drop `cluster.config`.")]
    KindConfig { path: PathBuf, why: String },
    #[error("cannot {task}: {source}\n{remedy}")]
    Command {
        task: String,
        source: ProcessError,
        remedy: &'static str,
    },
    #[error("{problem}\n{remedy}")]
    Boot { problem: String, remedy: String },
    #[error("{server} ended ({exit}). Its last lines:\n{log}")]
    ServerEnded {
        server: &'static str,
        exit: crate::record::Exit,
        log: String,
    },
    #[error(
        "the cluster was not ready after {} s: still waiting for {}. \
         `kindwalk doctor` shows what this machine lacks.", .0.as_secs(), .1
    )]
    NotReady(Duration, String),
    #[error("{0}. Run `kindwalk clean` to try again.")]
    NotRemoved(String),
    #[error("cannot find a free port on 127.0.0.1: {0}. Check that loopback is up.")]
    Port(io::Error),
    #[error("cannot make the cluster's certificates: {0}")]
    Certificate(#[from] rcgen::Error),
    #[error("the new cluster's API server failed a request: {0}")]
    Request(#[from] kube::Error),
    #[error("the walk was interrupted while the cluster was starting")]
    Stopped,
    #[error(transparent)]
    Process(#[from] ProcessError),
    #[error(transparent)]
    Tool(#[from] ToolError),
    #[error(transparent)]
    Api(#[from] ApiError),
}

impl ClusterError {
    /// For `map_err` on a file operation.
    pub(super) fn file(verb: &'static str, path: &Path) -> impl FnOnce(io::Error) -> Self {
        let path = path.to_owned();
        move |source| Self::File { verb, path, source }
    }
}
