//! What a project's walks have left on the machine.

use std::fs;
use std::path::PathBuf;

use super::files::names_in;
use super::project::Project;
use super::ran::Exits;

impl Project {
    /// What `kindwalk clean` printed. It must succeed.
    #[track_caller]
    pub fn clean(&self) -> String {
        self.kindwalk("clean").exits(0).stdout
    }

    /// The names of the registered clusters.
    pub fn clusters(&self) -> Vec<String> {
        let entries = names_in(&self.home().join("clusters"));
        let name = |entry: &String| Some(entry.strip_suffix(".json")?.to_owned());
        entries.iter().filter_map(name).collect()
    }

    pub fn scratch(&self, cluster: &str) -> PathBuf {
        self.temp().join(cluster)
    }

    /// The names of the processes that descend from this project's commands. It needs Linux.
    pub fn processes(&self) -> Vec<String> {
        let mark = format!("PROJECT={}\0", self.folder().display());
        let name = |id: &String| {
            let environment = fs::read(format!("/proc/{id}/environ")).ok()?;
            let name = fs::read_to_string(format!("/proc/{id}/comm")).ok()?;
            let is_ours = String::from_utf8_lossy(&environment).contains(&mark);
            is_ours.then(|| name.trim().to_owned())
        };
        names_in("/proc".as_ref()).iter().filter_map(name).collect()
    }

    /// The registered clusters, the processes and the temporary files.
    pub fn left(&self) -> Vec<String> {
        [self.clusters(), self.processes(), names_in(&self.temp())].concat()
    }

    #[track_caller]
    pub fn assert_nothing_left(&self) {
        assert_eq!(self.left(), [""; 0]);
    }
}
