//! Docker or Podman: whether one answers, and what it holds.

use std::collections::BTreeMap;
use std::fmt;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::process::{Cmd, Env, ProcessError, Runner};

/// The label that kind puts on a cluster's containers.
pub const CLUSTER_LABEL: &str = "io.x-k8s.kind.cluster";
const ANSWER_WITHIN: Duration = Duration::from_secs(30);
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
    /// Docker's containerd store saves a multi-platform image usably only for a named platform.
    pub(super) save_platform: Option<String>,
}

/// How to reach the same engine again, from another shell.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct EngineAddress {
    name: EngineName,
    env: BTreeMap<String, String>,
}

impl Engine {
    /// Asks the daemon, since a client alone can run nothing. The error says what each one did.
    pub(super) async fn detect(runner: &Runner) -> Result<Self, String> {
        let mut refusals = Vec::new();
        for name in [EngineName::Docker, EngineName::Podman] {
            match Self::ask(name, runner).await {
                Ok(engine) => return Ok(engine),
                Err(why) => refusals.push(why),
            }
        }
        Err(refusals.join(", and "))
    }

    async fn ask(name: EngineName, runner: &Runner) -> Result<Self, String> {
        const ANSWER: &str = "engine|";
        let fields = match name {
            EngineName::Docker => "{{.ServerVersion}}|{{.Architecture}}|{{.DriverStatus}}",
            EngineName::Podman => "{{.Version.Version}}|{{.Host.Arch}}|",
        };
        let info = name.look(["info", "--format", &format!("{ANSWER}{fields}")]);
        let Ok(finished) = runner.query(&info).await else {
            return Err(format!("{name} is not on PATH"));
        };
        let (answers, complaints): (Vec<_>, Vec<_>) =
            finished.output.lines().partition(|l| l.starts_with(ANSWER));
        let answer = answers.concat();
        match answer.splitn(4, '|').collect::<Vec<_>>()[..] {
            [_, version, machine, store] if finished.exit.is_success() && !version.is_empty() => {
                let architecture = match machine {
                    "x86_64" => "amd64",
                    "aarch64" => "arm64",
                    other => other,
                };
                let major = version.split('.').next().and_then(|n| n.parse().ok());
                let names_platform = store.contains("io.containerd") && major >= Some(28_u32);
                Ok(Self {
                    name,
                    version: version.to_owned(),
                    address: EngineAddress::current(name, runner).await,
                    save_platform: names_platform.then(|| format!("linux/{architecture}")),
                })
            }
            _ => {
                let said = complaints.iter().find(|line| !line.trim().is_empty());
                let said = said.map_or(finished.exit.to_string(), |line| line.trim().to_owned());
                Err(format!("{name} does not answer ({said})"))
            }
        }
    }
}

impl EngineAddress {
    async fn current(name: EngineName, runner: &Runner) -> Self {
        let value = |key: &str| runner.env.get(key)?.to_str().filter(|v| !v.is_empty());
        let mut env: BTreeMap<String, String> = ADDRESS_VARIABLES
            .iter()
            .filter_map(|key| Some((key.to_string(), value(key)?.to_owned())))
            .collect();
        // `docker context use` during or after a walk must not hide the cluster from its teardown.
        if name == EngineName::Docker
            && !env.contains_key("DOCKER_HOST")
            && let Ok([context]) = name.lines(["context", "show"], runner).await.as_deref()
        {
            env.insert("DOCKER_CONTEXT".into(), context.clone());
        }
        Self { name, env }
    }

    pub fn name(&self) -> EngineName {
        self.name
    }

    pub fn aim(&self, env: &mut Env) {
        for key in ADDRESS_VARIABLES {
            match self.env.get(key) {
                Some(value) => env.set(key, value),
                None => env.remove(key),
            }
        }
        env.set("KIND_EXPERIMENTAL_PROVIDER", self.name.to_string());
    }
}

impl EngineName {
    pub(super) fn cmd<'a>(self, args: impl IntoIterator<Item = &'a str>) -> Cmd {
        Cmd::new(self.to_string()).args(args)
    }

    /// A command that only looks, and so must be quick.
    pub(super) fn look<'a>(self, args: impl IntoIterator<Item = &'a str>) -> Cmd {
        self.cmd(args).timeout(ANSWER_WITHIN)
    }

    /// The answers of a command that prints one word a line. Warnings have spaces, and are left out.
    pub(super) fn lines<'a>(
        self,
        args: impl IntoIterator<Item = &'a str>,
        runner: &'a Runner,
    ) -> impl Future<Output = Result<Vec<String>, ProcessError>> + Send {
        let cmd = self.look(args);
        async move {
            let output = runner.query(&cmd).await?.success()?.output;
            let is_word = |line: &&str| !line.is_empty() && !line.contains(' ');
            Ok(output.lines().filter(is_word).map(str::to_owned).collect())
        }
    }

    /// The names of a kind cluster's containers, running or not.
    pub(super) async fn containers(
        self,
        cluster: &str,
        runner: &Runner,
    ) -> Result<Vec<String>, ProcessError> {
        let filter = format!("label={CLUSTER_LABEL}={cluster}");
        let args = ["ps", "--all", "--filter", &filter, "--format", "{{.Names}}"];
        self.lines(args, runner).await
    }
}

impl fmt::Display for EngineName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}
