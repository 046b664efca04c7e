//! The walk's kubeconfig, and the hash that shows that the user's is unchanged.

use std::path::{Path, PathBuf};

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use sha2::{Digest, Sha256};

use super::ClusterError;
use crate::record::Recorder;

/// Names a missing context, so that tools fail. With an empty file they would try `localhost:8080`.
pub const PLACEHOLDER: &str =
    "apiVersion: v1\nkind: Config\ncurrent-context: the-cluster-is-not-up-yet\n";

/// The SHA-256 of the files in `$KUBECONFIG`, joined, or else of `~/.kube/config`.
pub fn default_kubeconfig_sha256() -> Option<String> {
    let files: Vec<PathBuf> = match std::env::var_os("KUBECONFIG") {
        Some(list) if !list.is_empty() => std::env::split_paths(&list).collect(),
        _ => vec![std::env::home_dir()?.join(".kube/config")],
    };
    let regular = files.iter().filter(|file| file.is_file());
    let contents: Vec<_> = regular.filter_map(|f| std::fs::read(f).ok()).collect();
    (!contents.is_empty()).then(|| hex::encode(Sha256::digest(contents.concat())))
}

/// Makes the recorder mask the kubeconfig's private keys.
pub fn learn_credentials(path: &Path, recorder: &Recorder) -> Result<(), ClusterError> {
    let text = std::fs::read_to_string(path).map_err(ClusterError::file("read", path))?;
    text.lines()
        .filter_map(|line| line.trim().strip_prefix("client-key-data:"))
        .filter_map(|key| STANDARD.decode(key.trim()).ok())
        .for_each(|key| recorder.learn_secret(&key));
    Ok(())
}
