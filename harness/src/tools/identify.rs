//! Asks a program for its version, in a way that contacts nothing.

use std::collections::BTreeMap;
use std::io::ErrorKind::ExecutableFileBusy;
use std::path::{Path, PathBuf};
use std::time::Duration;

use backon::Retryable;
use parking_lot::Mutex;

use super::version::parse_version;
use super::{Program, Tool, Version};
use crate::process::{Cmd, Finished, ProcessError, Runner};

const TIMEOUT: Duration = Duration::from_secs(30);
const BUSY_DELAYS: [Duration; 20] = [Duration::from_millis(25); 20];

static VERSIONS: Mutex<BTreeMap<(Tool, PathBuf), Version>> = Mutex::new(BTreeMap::new());

/// The program at `path`, or why its version could not be read. That is cached for this process.
pub(super) async fn program(tool: Tool, path: &Path, runner: &Runner) -> Result<Program, String> {
    let cached = VERSIONS.lock().get(&(tool, path.to_owned())).copied();
    if let Some(version) = cached {
        return Ok(remember(tool, path.to_owned(), version));
    }
    let (args, prefix): (&[&str], _) = match tool {
        Tool::Kind => (&["version"], "kind v"),
        Tool::Kubectl => (&["version", "--client"], "Client Version:"),
        Tool::Helm => (&["version", "--short"], "v"),
        // `helmfile version` would ask GitHub for a newer one.
        Tool::Helmfile => (&["--version"], "helmfile version"),
        Tool::Etcd => (&["--version"], "etcd Version:"),
        _ => (&["--version"], "Kubernetes v"),
    };
    // Some wrappers ask the current cluster which kubectl to start.
    let cmd = Cmd::new(path)
        .args(args)
        .env("KUBECONFIG", "/dev/null")
        .env("HELM_NO_PLUGINS", "1")
        .timeout(TIMEOUT);
    // A child that another thread is starting can hold a newly written file open.
    let is_busy = |error: &ProcessError| match error {
        ProcessError::Start { source, .. } => source.kind() == ExecutableFileBusy,
        ProcessError::Failed(_) => false,
    };
    let attempts = (|| runner.query(&cmd)).retry(BUSY_DELAYS.into_iter());
    let finished = attempts.when(is_busy).await.and_then(Finished::success);
    let finished = finished.map_err(|error| match error {
        ProcessError::Start { source, .. } => format!("it does not start: {source}"),
        failed => failed.to_string(),
    })?;
    let version = read_version(&finished.output, prefix)
        .ok_or_else(|| format!("`{}` printed no version of {tool}", cmd.line()))?;
    Ok(remember(tool, path.to_owned(), version))
}

pub(super) fn remember(tool: Tool, path: PathBuf, version: Version) -> Program {
    VERSIONS.lock().insert((tool, path.clone()), version);
    Program {
        tool,
        path,
        version,
    }
}

/// The first version on a line that starts with `prefix`; warnings may come before that line.
fn read_version(output: &str, prefix: &str) -> Option<Version> {
    output
        .lines()
        .filter_map(|line| line.strip_prefix(prefix))
        .flat_map(|rest| rest.split(|c: char| !c.is_ascii_digit() && c != '.'))
        // Some builds of Helm, such as conda-forge's older ones, know no patch.
        .find_map(|word| parse_version(word).or_else(|| parse_version(&format!("{word}.0"))))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_version_is_read_past_warnings_and_build_suffixes() {
        let read = |output, prefix| read_version(output, prefix).map(|version| version.to_string());
        let helm = "WARNING: /home/1.2.3/config is readable\nv3.19.0+conda-forge+g5a0d4fe\n";
        assert_eq!(read(helm, "v").unwrap(), "3.19.0");
        assert_eq!(read("v3.14+unreleased+g820aa0c", "v").unwrap(), "3.14.0");
        let kubectl = "Client Version: v1.33.5-eks-113cf36\nKustomize Version: v5.6.0\n";
        assert_eq!(read(kubectl, "Client Version:").unwrap(), "1.33.5");
        assert_eq!(
            read("kind v0.33.0-alpha go1.27.2", "kind v").unwrap(),
            "0.33.0"
        );
        assert_eq!(read("Go Version: go1.24.0", "etcd Version:"), None);
    }
}
