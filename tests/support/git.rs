//! A user's Git repository of charts.

use std::process::Command;

use super::project::Project;
use super::ran::Exits;

impl Project {
    /// `words` are split at spaces.
    pub fn git(&self, words: &str) -> String {
        let mut git = Command::new("git");
        git.args(["-c", "user.name=test", "-c", "user.email=test@example.org"]);
        git.args(["-c", "protocol.file.allow=always"]);
        git.env("GIT_CONFIG_GLOBAL", "/dev/null");
        self.inside(git, words).exits(0).stdout
    }

    /// Commits all but the folder `.ignored` to `main`, and starts a branch.
    pub fn branch_off(&self) {
        self.write(".gitignore", ".ignored\n");
        self.git("init --quiet --initial-branch main");
        self.commit();
        self.git("switch --quiet --create change");
    }

    pub fn commit(&self) {
        self.commit_in(".");
    }

    /// Makes a repository of the folder `.ignored/NAME`, and adds it as a submodule. Call it before `branch_off`.
    pub fn submodule(&self, name: &str, path: &str) {
        self.git(&format!(
            "init --quiet --initial-branch main .ignored/{name}"
        ));
        self.commit_in(&format!(".ignored/{name}"));
        self.git("init --quiet --initial-branch main");
        let origin = self.path(&format!(".ignored/{name}"));
        self.git(&format!(
            "submodule --quiet add file://{} {path}",
            origin.display()
        ));
    }

    pub fn commit_in(&self, repository: &str) {
        self.git(&format!("-C {repository} add --all"));
        self.git(&format!("-C {repository} commit --quiet --message change"));
    }
}
