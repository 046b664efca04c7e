//! Walks that wait, so that a test can act on them meanwhile.

use std::process::Command;

use crate::support::{LOCAL, PASSES, Project, Running, shared_server};

/// For [`start_stalled`].
pub const SLEEPS: &str = r#"touch "$PROJECT/waiting"; sleep 1200"#;

/// Returns while the step of [`WAITS`] runs.
pub fn start_waiting(project: &Project, command: &mut Command) -> Running {
    let mut running = Running::start(command);
    running.until_exists(&project.path("waiting"));
    project.remove("waiting");
    running
}

/// Puts `script` in place of the API server, which it finds as `$real`.
pub fn wrap_api_server(project: &Project, script: &str) {
    let head = format!("real='{}'", shared_server::real_api_server().display());
    let version = r#"[ $# -gt 1 ] || exec "$real" "$@""#;
    project.wrap("kube-apiserver", &format!("{head}\n{version}\n{script}"));
}

/// Starts a walk whose API server is `script`, and so never answers. Returns once the script has
/// made the file `waiting`.
pub fn start_stalled(project: &Project, script: &str) -> Running {
    wrap_api_server(project, script);
    start_waiting(project, &mut project.command(LOCAL, PASSES))
}
