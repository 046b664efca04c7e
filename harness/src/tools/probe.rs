//! Asks a program for its version, in a way that contacts nothing.

use std::collections::BTreeMap;
use std::io;
use std::path::{Path, PathBuf};
use std::time::Duration;

use parking_lot::Mutex;

use super::{Tool, Version};
use crate::process::{Cmd, ProcessError, Runner};

const TIMEOUT: Duration = Duration::from_secs(30);
const MAX_BUSY_RETRIES: usize = 20;

static VERSIONS: Mutex<BTreeMap<(Tool, PathBuf), Version>> = Mutex::new(BTreeMap::new());

/// The program's version, or why it could not be read. A version is cached for this process.
pub(super) async fn version(tool: Tool, path: &Path, runner: &Runner) -> Result<Version, String> {
    let key = (tool, path.to_owned());
    if let Some(version) = VERSIONS.lock().get(&key) {
        return Ok(*version);
    }
    let (args, prefix): (&[&str], _) = match tool {
        Tool::Kind => (&["version"], "kind v"),
        Tool::Kubectl => (&["version", "--client"], "Client Version:"),
        Tool::Helm => (&["version", "--short"], "v"),
        Tool::Etcd => (&["--version"], "etcd Version:"),
        _ => (&["--version"], "Kubernetes v"),
    };
    // Some wrappers ask the current cluster which kubectl to start.
    let cmd = Cmd::new(path)
        .args(args)
        .env("KUBECONFIG", "/dev/null")
        .env("HELM_NO_PLUGINS", "1")
        .timeout(TIMEOUT);
    let output = output_of(&cmd, runner).await?;
    let version = read_version(&output, prefix)
        .ok_or_else(|| format!("`{}` printed no version of {tool}", cmd.line()))?;
    remember(tool, path, version);
    Ok(version)
}

pub(super) fn remember(tool: Tool, path: &Path, version: Version) {
    VERSIONS.lock().insert((tool, path.to_owned()), version);
}

async fn output_of(cmd: &Cmd, runner: &Runner) -> Result<String, String> {
    let mut retries = 0;
    loop {
        match runner.query(cmd).await.and_then(|ended| ended.success()) {
            Ok(ended) => return Ok(ended.output),
            // A child that another thread is starting can hold a newly written file open.
            Err(ProcessError::Start { source, .. })
                if source.kind() == io::ErrorKind::ExecutableFileBusy
                    && retries < MAX_BUSY_RETRIES =>
            {
                retries += 1;
                tokio::time::sleep(Duration::from_millis(25)).await;
            }
            Err(ProcessError::Start { source, .. }) => {
                return Err(format!("it does not start: {source}"));
            }
            Err(failed) => return Err(failed.to_string()),
        }
    }
}

/// The first version on a line that starts with `prefix`; warnings may come before that line.
fn read_version(output: &str, prefix: &str) -> Option<Version> {
    output
        .lines()
        .filter_map(|line| line.strip_prefix(prefix))
        .flat_map(|rest| rest.split(|c: char| !c.is_ascii_digit() && c != '.'))
        .find_map(Version::parse)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_version_is_read_past_warnings_and_build_suffixes() {
        let read = |output, prefix| read_version(output, prefix).map(|version| version.to_string());
        let helm = "WARNING: /home/1.2.3/config is readable\nv3.19.0+conda-forge+g5a0d4fe\n";
        assert_eq!(read(helm, "v").unwrap(), "3.19.0");
        let kubectl = "Client Version: v1.33.5-eks-113cf36\nKustomize Version: v5.6.0\n";
        assert_eq!(read(kubectl, "Client Version:").unwrap(), "1.33.5");
        assert_eq!(
            read("kind v0.33.0-alpha go1.27.2", "kind v").unwrap(),
            "0.33.0"
        );
        assert_eq!(read("Go Version: go1.24.0", "etcd Version:"), None);
    }
}
