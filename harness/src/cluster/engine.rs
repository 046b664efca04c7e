//! Docker or Podman: which one is running, and commands for it.

use std::collections::BTreeMap;
use std::num::{NonZeroU64, NonZeroUsize};
use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::kube::ImageRef;
use crate::process::{Cmd, Env, Finished, ProcessError, Runner};
use crate::tools::go_arch;
use crate::wording::display_as_serialized;

const RESPONSE_TIMEOUT: Duration = Duration::from_secs(30);
/// The versions of Docker from which these commands have `--platform`.
const MIN_DOCKER_FOR_SAVE_PLATFORM: [u32; 2] = [28, 0];
const MIN_DOCKER_FOR_INSPECT_PLATFORM: [u32; 2] = [28, 1];
/// The variables that decide which daemon a client talks to.
const ADDRESS_VARIABLES: [&str; 7] = [
    "DOCKER_HOST",
    "DOCKER_CONTEXT",
    "DOCKER_CONFIG",
    "DOCKER_CERT_PATH",
    "DOCKER_TLS_VERIFY",
    "CONTAINER_HOST",
    "CONTAINER_CONNECTION",
];
/// With it, kind's users choose between the engines.
const CHOICE_VARIABLE: &str = "KIND_EXPERIMENTAL_PROVIDER";

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum EngineName {
    Docker,
    Podman,
}

#[derive(Clone, Debug)]
pub struct Engine {
    pub name: EngineName,
    pub version: String,
    pub(super) address: EngineAddress,
    /// Such as `linux/arm64`. `None` for an architecture whose name in images is not known.
    pub(super) platform: Option<String>,
    /// For `save --platform`. Without it, Docker's containerd store saves archives that kind cannot load.
    pub(super) save_platform: Option<String>,
    /// The same platform, if `image inspect` takes `--platform` too.
    pub(super) inspect_platform: Option<String>,
    /// Of the engine's own machine. On macOS that is a VM, and smaller than this one.
    pub size: Size,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Size {
    pub cores: usize,
    /// In bytes.
    pub memory: u64,
}

impl Size {
    /// A value that the engine does not report sets no limit.
    fn parse(cores: &str, memory: &str) -> Self {
        Self {
            cores: cores.parse().map_or(usize::MAX, NonZeroUsize::get),
            memory: memory.parse().map_or(u64::MAX, NonZeroU64::get),
        }
    }

    pub fn min(self, other: Self) -> Self {
        Self {
            cores: self.cores.min(other.cores),
            memory: self.memory.min(other.memory),
        }
    }
}

/// How to reach the same engine again, from another shell.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct EngineAddress {
    pub name: EngineName,
    env: BTreeMap<String, String>,
}

impl Engine {
    /// Asks the daemon, since a client alone can run nothing. The error says how each one failed.
    pub(super) async fn detect(runner: &Runner) -> Result<Self, String> {
        let all = [EngineName::Docker, EngineName::Podman];
        let choice = std::env::var(CHOICE_VARIABLE).unwrap_or_default();
        if let Some(name) = all.into_iter().find(|name| name.to_string() == choice) {
            let asked = Self::ask(name, runner).await;
            return asked.map_err(|why| format!("{CHOICE_VARIABLE} asks for {name}, and {why}"));
        }
        let mut failures = Vec::new();
        for name in all {
            match Self::ask(name, runner).await {
                Ok(engine) => return Ok(engine),
                Err(why) => failures.push(why),
            }
        }
        Err(failures.join(", and "))
    }

    async fn ask(name: EngineName, runner: &Runner) -> Result<Self, String> {
        const PREFIX: &str = "engine|";
        let fields = match name {
            EngineName::Docker => {
                "{{.ServerVersion}}|{{.Architecture}}|{{.NCPU}}|{{.MemTotal}}|{{.DriverStatus}}"
            }
            EngineName::Podman => {
                "{{.Version.Version}}|{{.Host.Arch}}|{{.Host.CPUs}}|{{.Host.MemTotal}}|"
            }
        };
        let (engine, format) = (name.cli(runner), format!("{PREFIX}{fields}"));
        let Ok(finished) = engine.query(&["info", "--format", &format]).await else {
            return Err(format!("{name} is not on PATH"));
        };
        let (answers, errors): (Vec<_>, Vec<_>) =
            finished.output.lines().partition(|l| l.starts_with(PREFIX));
        let answer = answers.concat();
        let fields: Vec<&str> = answer.splitn(6, '|').collect();
        if let [_, version, machine, cores, memory, store] = fields[..]
            && finished.exit.is_success()
            && !version.is_empty()
        {
            let platform = |min_version| platform(version, machine, store, min_version);
            return Ok(Self {
                name,
                version: version.to_owned(),
                address: EngineAddress::current(engine).await,
                platform: matches!(go_arch(machine), "amd64" | "arm64")
                    .then(|| format!("linux/{}", go_arch(machine))),
                save_platform: platform(MIN_DOCKER_FOR_SAVE_PLATFORM),
                inspect_platform: platform(MIN_DOCKER_FOR_INSPECT_PLATFORM),
                size: Size::parse(cores, memory),
            });
        }
        let message = errors.into_iter().map(str::trim).find(|it| !it.is_empty());
        let message = message.map_or(finished.exit.to_string(), str::to_owned);
        Err(format!("{name} does not answer ({message})"))
    }
}

/// The nodes' platform, if the engine's store holds several and it is at least `min_version`.
fn platform(version: &str, machine: &str, store: &str, min_version: [u32; 2]) -> Option<String> {
    let numbers = version.split('.').map_while(|n| n.parse::<u32>().ok());
    let has_flag = store.contains("io.containerd") && numbers.ge(min_version);
    has_flag.then(|| format!("linux/{}", go_arch(machine)))
}

impl EngineAddress {
    async fn current(engine: EngineCli<'_>) -> Self {
        let EngineCli { name, runner } = engine;
        let value = |key: &str| runner.env.get(key)?.to_str().filter(|v| !v.is_empty());
        let mut env: BTreeMap<String, String> = ADDRESS_VARIABLES
            .iter()
            .filter_map(|key| Some((key.to_string(), value(key)?.to_owned())))
            .collect();
        // `docker context use` during or after a walk must not hide the cluster from its teardown.
        if name == EngineName::Docker
            && !env.contains_key("DOCKER_HOST")
            && let Ok([context]) = engine.lines(&["context", "show"]).await.as_deref()
        {
            env.insert("DOCKER_CONTEXT".into(), context.clone());
        }
        Self { name, env }
    }

    /// Points the commands that run in `env` at this engine.
    pub fn apply_to(&self, env: &mut Env) {
        for key in ADDRESS_VARIABLES {
            match self.env.get(key) {
                Some(value) => env.set(key, value),
                None => env.remove(key),
            }
        }
        env.set(CHOICE_VARIABLE, self.name.to_string());
    }
}

/// Nodes and their images must have the engine's own architecture, whatever the user builds for.
pub(super) fn without_default_platform(cmd: Cmd) -> Cmd {
    cmd.env("DOCKER_DEFAULT_PLATFORM", "")
}

impl EngineName {
    /// The name to give the engine. Podman would take a short one for `localhost/NAME`.
    pub fn image_name(self, image: impl ToString) -> String {
        match self {
            Self::Docker => image.to_string(),
            Self::Podman => ImageRef::new(&image.to_string()).full(),
        }
    }

    pub(super) fn cli(self, runner: &Runner) -> EngineCli<'_> {
        EngineCli { name: self, runner }
    }
}

/// The engine's command line, in one walk's environment.
#[derive(Clone, Copy)]
pub(super) struct EngineCli<'a> {
    pub name: EngineName,
    pub runner: &'a Runner,
}

impl EngineCli<'_> {
    pub fn cmd<'b>(self, args: impl IntoIterator<Item = &'b str>) -> Cmd {
        // Docker from Snap may not use a file that was opened for it.
        let cmd = Cmd::new(self.name.to_string()).args(args).through_pipes();
        without_default_platform(cmd)
    }

    /// A read-only command, with a short timeout.
    pub fn query_cmd<'b>(self, args: impl IntoIterator<Item = &'b str>) -> Cmd {
        self.cmd(args).timeout(RESPONSE_TIMEOUT)
    }

    pub async fn query(self, args: &[&str]) -> Result<Finished, ProcessError> {
        let cmd = self.query_cmd(args.iter().copied());
        self.runner.query(&cmd).await
    }

    /// The output of a command that prints one word a line. Warnings have spaces, and are left out.
    pub async fn lines(self, args: &[&str]) -> Result<Vec<String>, ProcessError> {
        let output = self.query(args).await?.success()?.output;
        let is_word = |line: &&str| !line.is_empty() && !line.contains(' ');
        Ok(output.lines().filter(is_word).map(str::to_owned).collect())
    }

    /// Runs a script in a node.
    pub async fn sh(self, node: &str, script: &str) -> Result<Finished, ProcessError> {
        self.query(&["exec", node, "sh", "-c", script]).await
    }
}

display_as_serialized!(EngineName);

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_new_docker_with_the_containerd_store_is_given_the_platform() {
        let containerd = "[[driver-type io.containerd.snapshotter.v1]]";
        let chosen =
            |version, store| platform(version, "aarch64", store, MIN_DOCKER_FOR_INSPECT_PLATFORM);
        assert_eq!(chosen("28.1.0", containerd).unwrap(), "linux/arm64");
        assert!(chosen("29.0.0-rc.1", containerd).is_some());
        assert_eq!(chosen("28.0.4", containerd), None);
        assert_eq!(chosen("28.1.0", "[[Backing Filesystem extfs]]"), None);
    }

    #[test]
    fn a_small_vm_limits_a_large_machine_and_a_missing_value_does_not() {
        let mac = Size::parse("12", "64000");
        assert_eq!(mac.min(Size::parse("4", "8000")), Size::parse("4", "8000"));
        assert_eq!(mac.min(Size::parse("0", "<no value>")), mac);
    }
}
