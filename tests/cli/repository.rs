//! A user's Git repository of charts.

use std::process::Command;

use super::project::{Exits, Project};

pub const QUICK: &str = "--timeout 1m --skip reapply,fresh,restart,rollback,reinstall";

impl Project {
    /// `words` are split at spaces.
    pub fn git(&self, words: &str) -> String {
        let mut git = Command::new("git");
        git.args(["-c", "user.name=test", "-c", "user.email=test@example.org"]);
        git.args(["-c", "protocol.file.allow=always"]);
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
        self.commit_in(".");
    }

    pub fn link(&self, path: &str, target: &str) {
        let path = self.path(path);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::os::unix::fs::symlink(target, path).unwrap();
    }

    /// Makes a repository of the folder `.home/NAME`, and adds it as a submodule. Call it before `branch_off`.
    pub fn submodule(&self, name: &str, path: &str) {
        self.git(&format!("init --quiet --initial-branch main .home/{name}"));
        self.commit_in(&format!(".home/{name}"));
        self.git("init --quiet --initial-branch main");
        let origin = self.path(&format!(".home/{name}"));
        self.git(&format!(
            "submodule --quiet add file://{} {path}",
            origin.display()
        ));
    }

    pub fn commit_in(&self, repository: &str) {
        self.git(&format!("-C {repository} add --all"));
        self.git(&format!("-C {repository} commit --quiet --message change"));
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
