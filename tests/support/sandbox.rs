//! A project with a `KINDWALK_HOME` and a `TMPDIR` of its own, so that a test may kill and clean,
//! and can see what its walks left. It reads `/proc`, so it needs Linux.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::os::unix::fs::PermissionsExt;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Output};
use std::time::{Duration, Instant};

use nix::sys::signal::{Signal, killpg};
use nix::unistd::Pid;
use tempfile::NamedTempFile;

use super::binary;
use super::shared_server::Lease;
use super::walk::Project;

/// Long enough to install the tools on a busy machine.
const TIMEOUT: Duration = Duration::from_secs(400);

pub struct Sandbox {
    pub project: Project,
    temp: PathBuf,
    server: Option<Lease>,
}

impl Sandbox {
    pub fn new(project: Project) -> Self {
        Self::with_temp(project, "tmp")
    }

    /// Its `local` walks start no control plane of their own.
    pub fn on_shared_server() -> Self {
        let mut sandbox = Self::new(Project::new());
        sandbox.server = Some(Lease::shared());
        sandbox
    }

    pub fn with_temp(project: Project, temp: &str) -> Self {
        let temp = project.path().canonicalize().unwrap().join(temp);
        fs::create_dir(&temp).unwrap();
        binary::create_home(&project.path().join("home"));
        Self {
            project,
            temp,
            server: None,
        }
    }

    pub fn at(&self, name: &str) -> PathBuf {
        self.project.path().join(name)
    }

    pub fn touch(&self, name: &str) {
        fs::write(self.at(name), "").unwrap();
    }

    /// Puts a shell script in front of the program of that name.
    pub fn wrap(&self, program: &str, script: &str) {
        let (draft, path) = (self.at("draft"), self.at("bin").join(program));
        fs::create_dir_all(self.at("bin")).unwrap();
        fs::write(&draft, format!("#!/bin/bash\n{script}\n")).unwrap();
        // Copied by a child: a file that this process has had open for writing may not run yet.
        output_of(Command::new("cp").arg(draft).arg(&path));
        fs::set_permissions(path, fs::Permissions::from_mode(0o755)).unwrap();
    }

    /// Steps and wrappers find this folder as `$SANDBOX`.
    pub fn confine(&self, mut command: Command) -> Command {
        command
            .env("KINDWALK_HOME", self.at("home"))
            .env("TMPDIR", &self.temp)
            .env("SANDBOX", self.project.path())
            .env("PATH", binary::path_with([self.at("bin")]));
        if let Some(server) = &self.server {
            server.connect(&mut command, self.at("bin"));
        }
        command
    }

    pub fn kindwalk(&self, args: &[&str]) -> Command {
        let mut command = self.confine(self.project.kindwalk());
        command.args(args);
        command
    }

    pub fn command(&self, provider: &str, scenario: &str) -> Command {
        self.confine(self.project.command(provider, scenario))
    }

    /// What `kindwalk clean` printed. It must succeed.
    #[track_caller]
    pub fn clean(&self) -> String {
        output_of(&mut self.kindwalk(&["clean"]))
    }

    /// The names of the registered clusters.
    pub fn clusters(&self) -> Vec<String> {
        let entries = names_in(&self.at("home/clusters"));
        let name = |entry: &String| Some(entry.strip_suffix(".json")?.to_owned());
        entries.iter().filter_map(name).collect()
    }

    pub fn scratch(&self, cluster: &str) -> PathBuf {
        self.temp.join(cluster)
    }

    /// The names of the processes that descend from this sandbox's commands.
    pub fn processes(&self) -> Vec<String> {
        let mark = format!("SANDBOX={}\0", self.project.path().display());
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
        [self.clusters(), self.processes(), names_in(&self.temp)].concat()
    }

    #[track_caller]
    pub fn assert_nothing_left(&self) {
        assert_eq!(self.left(), [""; 0]);
    }
}

impl Drop for Sandbox {
    /// A test that fails must not leak either.
    fn drop(&mut self) {
        let _ = fs::remove_dir_all(self.at("bin"));
        let _ = self.kindwalk(&["clean"]).output();
    }
}

/// A kindwalk that leads a process group, as a shell's job does.
pub struct Running {
    child: Child,
    printed: NamedTempFile,
}

impl Running {
    pub fn start(command: &mut Command) -> Self {
        let printed = NamedTempFile::new().unwrap();
        let file = || File::options().append(true).open(&printed).unwrap();
        let command = command.stdout(file()).stderr(file()).process_group(0);
        let child = command.spawn().unwrap();
        Self { child, printed }
    }

    pub fn id(&self) -> u32 {
        self.child.id()
    }

    pub fn printed(&self) -> String {
        String::from_utf8_lossy(&fs::read(&self.printed).unwrap()).into_owned()
    }

    pub fn has_ended(&mut self) -> bool {
        self.child.try_wait().unwrap().is_some()
    }

    /// Signals the whole group, as a terminal does.
    pub fn signal(&self, signal: Signal) {
        killpg(Pid::from_raw(self.id() as i32), signal).unwrap();
    }

    /// Waits for the condition. kindwalk must not end first.
    #[track_caller]
    pub fn until(&mut self, mut has_happened: impl FnMut(&Self) -> bool) {
        let is_over = eventually(|| self.has_ended() || has_happened(self));
        assert!(is_over && has_happened(self), "{}", self.printed());
    }

    #[track_caller]
    pub fn until_exists(&mut self, file: &Path) {
        self.until(|_| file.exists());
    }

    #[track_caller]
    pub fn finish(mut self) -> Output {
        assert!(eventually(|| self.has_ended()), "{}", self.printed());
        Output {
            status: self.child.wait().unwrap(),
            stdout: self.printed().into(),
            stderr: Vec::new(),
        }
    }

    pub fn kill(self) -> Output {
        self.signal(Signal::SIGKILL);
        self.finish()
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

/// False only if it has not happened by the timeout.
pub fn eventually(mut has_happened: impl FnMut() -> bool) -> bool {
    let started = Instant::now();
    while !has_happened() {
        if started.elapsed() > TIMEOUT {
            return false;
        }
        std::thread::sleep(Duration::from_millis(25));
    }
    true
}

/// The stdout of a command that must succeed.
#[track_caller]
pub fn output_of(command: &mut Command) -> String {
    let output = command.output().unwrap();
    assert!(output.status.success(), "{command:?}: {output:?}");
    String::from_utf8_lossy(&output.stdout).into_owned()
}

#[track_caller]
pub fn docker(args: &[&str]) -> BTreeSet<String> {
    let printed = output_of(Command::new("docker").args(args));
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

pub fn names_in(folder: &Path) -> Vec<String> {
    let entries = folder.read_dir().into_iter().flatten().flatten();
    let mut names: Vec<String> = entries
        .map(|entry| entry.file_name().display().to_string())
        .collect();
    names.sort();
    names
}
