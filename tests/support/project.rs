//! A user's folder, on a machine of its own.

use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::{Path, PathBuf};
use std::process::Command;

use tempfile::TempDir;

use super::binary;
use super::files::files_under;
use super::ran::{Exits, Ran};
use super::record::Record;
use super::shared_server::Lease;
use super::walked::Walked;

pub const LOCAL: &str = "local";
pub const KIND: &str = "kind";

/// Its commands have a `KINDWALK_HOME`, a `TMPDIR` and a first folder on `PATH` that no other test
/// has. So a test may kill and clean, and can see what its walks left. Only the tools are shared.
pub struct Project {
    root: TempDir,
    temp: String,
    server: Option<Lease>,
}

impl Project {
    /// No container engine answers, so a walk that names no provider takes `local`.
    pub fn new() -> Self {
        let project = Self::with_engine();
        for engine in ["docker", "podman"] {
            project.wrap(engine, "echo 'it is switched off'; exit 1");
        }
        project
    }

    /// Its commands reach this machine's Docker or Podman.
    pub fn with_engine() -> Self {
        let root = TempDir::new_in(std::env::temp_dir().canonicalize().unwrap()).unwrap();
        for folder in ["project", "bin", "tmp"] {
            fs::create_dir(root.path().join(folder)).unwrap();
        }
        binary::create_home(&root.path().join("home"));
        Self {
            root,
            temp: "tmp".into(),
            server: None,
        }
    }

    /// With these files under `scenarios`, each named by its stem.
    pub fn with_scenarios(scenarios: &[(&str, &str)]) -> Self {
        let project = Self::new();
        for (stem, text) in scenarios {
            project.write(&format!("scenarios/{stem}.yaml"), text);
        }
        project
    }

    pub fn with(self, path: &str, content: impl AsRef<[u8]>) -> Self {
        self.write(path, content);
        self
    }

    /// Copies all files under `from` into this folder of the project.
    pub fn with_copy(self, folder: &str, from: &Path) -> Self {
        let all = files_under(from).into_iter();
        for (path, text) in all.filter(|it| from.join(&it.0).is_file()) {
            self.write(&format!("{folder}/{}", path.display()), text);
        }
        self
    }

    pub fn with_temp_named(mut self, name: &str) -> Self {
        self.temp = name.into();
        fs::create_dir(self.temp()).unwrap();
        self
    }

    /// Its `local` walks start no control plane of their own, and must leave the cluster alone.
    pub fn on_shared_server(mut self) -> Self {
        self.server = Some(Lease::shared());
        self
    }

    /// The same, for walks that install something and delete it again.
    pub fn alone_on_shared_server(mut self) -> Self {
        self.server = Some(Lease::exclusive());
        self
    }

    /// The user's folder. Steps and wrappers find it as `$PROJECT`.
    pub fn folder(&self) -> PathBuf {
        self.root.path().join("project")
    }

    pub fn path(&self, path: &str) -> PathBuf {
        self.folder().join(path)
    }

    pub fn home(&self) -> PathBuf {
        self.root.path().join("home")
    }

    pub fn temp(&self) -> PathBuf {
        self.root.path().join(&self.temp)
    }

    /// The first folder on `PATH`.
    pub fn bin(&self) -> PathBuf {
        self.root.path().join("bin")
    }

    pub fn write(&self, path: &str, content: impl AsRef<[u8]>) {
        fs::write(with_parent(&self.path(path)), content).unwrap();
    }

    #[track_caller]
    pub fn read(&self, path: &str) -> String {
        fs::read_to_string(self.path(path)).unwrap()
    }

    pub fn append(&self, path: &str, lines: &str) {
        self.write(path, self.read(path) + lines);
    }

    pub fn touch(&self, path: &str) {
        self.write(path, "");
    }

    #[track_caller]
    pub fn remove(&self, file: &str) {
        fs::remove_file(self.path(file)).unwrap();
    }

    pub fn link(&self, path: &str, target: impl AsRef<Path>) {
        symlink(target, with_parent(&self.path(path))).unwrap();
    }

    /// Writes a shell script that can be run.
    pub fn script(&self, path: impl AsRef<Path>, script: &str) {
        let (draft, path) = (self.root.path().join("draft"), self.folder().join(path));
        fs::write(&draft, format!("#!/bin/bash\n{script}\n")).unwrap();
        // Copied by a child: a file that this process has had open for writing may not run yet.
        let mut copy = Command::new("cp");
        copy.arg(draft).arg(with_parent(&path)).exits(0);
        fs::set_permissions(path, fs::Permissions::from_mode(0o755)).unwrap();
    }

    /// Puts a shell script in front of the program of that name.
    pub fn wrap(&self, program: &str, script: &str) {
        self.script(self.bin().join(program), script);
    }

    /// `words` are split at spaces.
    pub fn kindwalk(&self, words: &str) -> Command {
        self.inside(binary::command(), words)
    }

    pub fn suite(&self, words: &str) -> Command {
        self.inside(binary::suite(), words)
    }

    /// The command that walks `scenario`, which gets its `kindwalk: 1` line here.
    pub fn command(&self, provider: &str, scenario: &str) -> Command {
        self.write("test.yaml", format!("kindwalk: 1\n{scenario}"));
        self.kindwalk(&format!("run test.yaml --provider {provider}"))
    }

    /// `command`, started by a program such as `prlimit`, with its arguments.
    pub fn through(&self, launcher: &[&str], command: &Command) -> Command {
        let mut outer = self.inside(binary::unset(Command::new(launcher[0])), "");
        outer.args(&launcher[1..]).arg(command.get_program());
        outer.args(command.get_args());
        outer
    }

    /// Sets any command up to run here.
    pub fn inside(&self, mut command: Command, words: &str) -> Command {
        command
            .args(words.split_whitespace())
            .current_dir(self.folder())
            .env("PROJECT", self.folder())
            .env("KINDWALK_HOME", self.home())
            .env("TMPDIR", self.temp())
            .env("PATH", binary::path_with([self.bin()]));
        if let Some(server) = &self.server {
            server.connect(&mut command, self.bin());
        }
        command
    }

    /// Walks `scenario` on `local`.
    pub fn walk(&self, scenario: &str) -> Walked {
        self.run(&mut self.command(LOCAL, scenario))
    }

    /// Runs a command that walks, however it ends.
    pub fn run(&self, command: &mut Command) -> Walked {
        self.walked(command.output().unwrap().into())
    }

    /// The latest walk, given how its process ended.
    #[track_caller]
    pub fn walked(&self, ran: Ran) -> Walked {
        let Some(record) = self.records().into_iter().max_by_key(Record::written) else {
            panic!("no walk was recorded:\n{}", ran.all());
        };
        Walked::new(ran, record)
    }

    /// The record of the only walk.
    #[track_caller]
    pub fn record(&self) -> Record {
        let mut records = self.records();
        let folders = Vec::from_iter(records.iter().map(|it| &it.folder));
        assert_eq!(folders.len(), 1, "{folders:?}");
        records.remove(0)
    }

    /// In the order of their folders' names.
    pub fn records(&self) -> Vec<Record> {
        self.records_in("reports")
    }

    /// Those of the commands that had this `--out`.
    pub fn records_in(&self, out: &str) -> Vec<Record> {
        Record::all_in(&self.folder(), out)
    }
}

impl Drop for Project {
    /// A test that fails must not leak a cluster either.
    fn drop(&mut self) {
        let clusters = self.home().join("clusters").read_dir();
        if clusters.is_ok_and(|mut entries| entries.next().is_some()) {
            let _ = fs::remove_dir_all(self.bin());
            let _ = self.kindwalk("clean").output();
        }
    }
}

fn with_parent(path: &Path) -> &Path {
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    path
}
