//! What this machine has and lacks for a walk. Nothing is installed or changed.

use futures::future::join_all;

use super::Engine;
use super::backend::SERVERS;
use super::registry::{self, State};
use crate::model::listed;
use crate::process::Runner;
use crate::tools::{self, Home, Tool, Tools};

/// The least that kind's documentation advises.
const INOTIFY_LIMITS: [(&str, u64); 2] =
    [("max_user_instances", 512), ("max_user_watches", 524_288)];

#[derive(Clone, Debug)]
pub struct Diagnosis {
    pub topic: String,
    pub state: Health,
    pub detail: String,
    pub remedy: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Health {
    Good,
    /// Worth knowing, but walks run.
    Info,
    Problem,
}

impl Diagnosis {
    fn new(topic: &str, state: Health, detail: impl Into<String>) -> Self {
        Self {
            topic: topic.to_owned(),
            state,
            detail: detail.into(),
            remedy: None,
        }
    }

    fn remedy(mut self, remedy: impl Into<String>) -> Self {
        self.remedy = Some(remedy.into());
        self
    }
}

pub async fn diagnose(home: &Home, tools: &Tools, runner: &Runner) -> Vec<Diagnosis> {
    let wanted = [Tool::Kubectl, Tool::Helm, Tool::Kind];
    let (engine, clients, servers) = tokio::join!(
        Engine::detect(runner),
        join_all(wanted.map(|wanted| tool(wanted, tools, runner))),
        join_all(SERVERS.map(|server| tool(server, tools, runner))),
    );
    let has_engine = engine.is_ok();
    let lacking = servers.iter().find(|s| s.state == Health::Problem);
    let lacking = lacking.map(|server| server.topic.clone());
    // One provider is enough.
    let if_missing = match (has_engine, &lacking) {
        (false, Some(_)) => Health::Problem,
        _ => Health::Info,
    };
    let mut found = vec![match engine {
        Ok(Engine { name, version, .. }) => {
            Diagnosis::new("engine", Health::Good, format!("{name} {version} answers"))
        }
        Err(why) => Diagnosis::new("engine", if_missing, why)
            .remedy("Start Docker or Podman to run real containers on kind."),
    }];
    found.extend(clients);
    match lacking {
        Some(server) => found.push(
            Diagnosis::new(
                "local provider",
                if_missing,
                format!("cannot run without {server}"),
            )
            .remedy("Use --provider kind, or put etcd and the Kubernetes servers on PATH."),
        ),
        None => {
            found.extend(servers);
            found.push(Diagnosis::new("local provider", Health::Good, "can run"));
        }
    }
    if has_engine {
        found.extend(INOTIFY_LIMITS.into_iter().filter_map(inotify_limit));
    }
    found.extend(clusters(home));
    found
}

async fn tool(tool: Tool, tools: &Tools, runner: &Runner) -> Diagnosis {
    let name = tool.name();
    match (
        tools.find(tool, None, runner).await,
        tools::obtainable(tool),
    ) {
        (Some(program), _) => {
            let detail = format!("{} at {}", program.version, program.path.display());
            Diagnosis::new(name, Health::Good, detail)
        }
        (None, Ok(())) => Diagnosis::new(
            name,
            Health::Info,
            "not here; the first walk that needs it installs it",
        ),
        (None, Err(why)) => {
            Diagnosis::new(name, Health::Problem, why).remedy(format!("Put {name} on PATH."))
        }
    }
}

fn inotify_limit((name, advised): (&str, u64)) -> Option<Diagnosis> {
    let text = std::fs::read_to_string(format!("/proc/sys/fs/inotify/{name}")).ok()?;
    let limit: u64 = text.trim().parse().ok()?;
    let detail = format!("{name} is {limit}");
    Some(if limit >= advised {
        Diagnosis::new("inotify", Health::Good, detail)
    } else {
        let detail = format!("{detail}, which several kind nodes at once can exhaust");
        Diagnosis::new("inotify", Health::Info, detail)
            .remedy(format!("Run `sudo sysctl fs.inotify.{name}={advised}`."))
    })
}

fn clusters(home: &Home) -> Vec<Diagnosis> {
    const TOPIC: &str = "clusters";
    let (mut found, mut entries) = (Vec::new(), Vec::new());
    let looks = match registry::files(home.path()) {
        Ok(files) => files.iter().map(|path| registry::look(path)).collect(),
        Err(error) => vec![Err(error)],
    };
    for look in looks {
        match look {
            Ok(entry) => entries.extend(entry),
            Err(error) => found.push(Diagnosis::new(TOPIC, Health::Problem, error.to_string())),
        }
    }
    for (state, health, what) in [
        (State::Live, Health::Good, "in use by a running walk"),
        (State::Kept, Health::Info, "left by --keep"),
        (
            State::Abandoned,
            Health::Problem,
            "left by a run that ended badly",
        ),
    ] {
        let names = entries.iter().filter(|entry| entry.state == state);
        let names: Vec<&str> = names.map(|entry| entry.name.as_str()).collect();
        if !names.is_empty() {
            let diagnosis = Diagnosis::new(TOPIC, health, format!("{what}: {}", listed(names, 5)));
            found.push(match state {
                State::Live => diagnosis,
                _ => diagnosis.remedy("Run `kindwalk clean`."),
            });
        }
    }
    if found.is_empty() {
        found.push(Diagnosis::new(TOPIC, Health::Good, "none is left over"));
    }
    found
}
