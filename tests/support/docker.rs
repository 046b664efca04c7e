//! Questions to this machine's Docker.

use std::collections::BTreeSet;
use std::process::Command;

use super::project::Project;
use super::ran::Exits;

#[track_caller]
pub fn docker(args: &[&str]) -> BTreeSet<String> {
    let printed = Command::new("docker").args(args).exits(0).stdout;
    printed.split_whitespace().map(str::to_owned).collect()
}

pub fn containers_of(cluster: &str) -> BTreeSet<String> {
    let label = format!("label=io.x-k8s.kind.cluster={cluster}");
    docker(&["ps", "--all", "--quiet", "--filter", &label])
}

/// The volumes that no container uses.
pub fn dangling_volumes() -> BTreeSet<String> {
    docker(&["volume", "ls", "--quiet", "--filter", "dangling=true"])
}

impl Project {
    /// Runs the shell script `first` at each call of `docker`. It finds the real one as `$real`.
    pub fn wrap_docker(&self, first: &str) {
        let real = Command::new("bash")
            .args(["-c", "command -v docker"])
            .exits(0);
        let real = real.stdout.trim();
        self.wrap(
            "docker",
            &format!("real='{real}'\n{first}\nexec \"$real\" \"$@\""),
        );
    }
}
