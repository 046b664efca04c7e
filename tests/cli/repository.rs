//! A user's Git repository of charts.

use std::process::Command;

use super::project::{Exits, Project};

pub const QUICK: &str = "--timeout 1m --skip reapply,fresh,restart,rollback,reinstall";

impl Project {
    /// `words` are split at spaces.
    pub fn git(&self, words: &str) -> String {
        let mut git = Command::new("git");
        git.args(["-c", "user.name=test", "-c", "user.email=test@example.org"]);
        git.env("GIT_CONFIG_GLOBAL", "/dev/null");
        self.inside(git, words).exits(0).stdout
    }

    /// Commits all that is there to `main`, and starts a branch.
    pub fn branch_off(&self) {
        self.write(".gitignore", ".bin\n.home\n");
        self.git("init --quiet --initial-branch main");
        self.commit();
        self.git("switch --quiet --create change");
    }

    pub fn commit(&self) {
        self.git("add --all");
        self.git("commit --quiet --message change");
    }

    /// `lines` go at the end of the file.
    pub fn append(&self, path: &str, lines: &str) {
        self.write(path, &(self.read(path) + lines));
    }

    /// Makes `chart` depend on the chart in the folder `name` beside it.
    pub fn depend(&self, chart: &str, name: &str) {
        let entry = format!(
            "dependencies: [{{name: {name}, version: 1.x, repository: 'file://../{name}'}}]\n"
        );
        self.append(&format!("{chart}/Chart.yaml"), &entry);
    }

    pub fn library(&self, folder: &str, name: &str, helpers: &str) {
        let chart = format!("apiVersion: v2\nname: {name}\nversion: 1.0.0\ntype: library\n");
        self.write(&format!("{folder}/Chart.yaml"), &chart);
        self.write(&format!("{folder}/templates/_helpers.tpl"), helpers);
    }
}
