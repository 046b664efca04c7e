//! What this machine has and lacks for a walk. Nothing is installed or changed.

use futures::future::join_all;

use super::diagnosis::{Diagnosis, Health, Section};
use super::providers::backend;
use super::registry::{self, State};
use crate::process::Runner;
use crate::record::Provider;
use crate::tools::{Home, Tool, Tools};
use crate::wording::listed;

pub async fn diagnose(home: &Home, tools: &Tools, runner: &Runner) -> Vec<Diagnosis> {
    let clients = [Tool::Kubectl, Tool::Helm].map(|tool| Diagnosis::of_tool(tool, tools, runner));
    let providers = Provider::ALL.map(async |p| backend(p).diagnose(tools, runner).await);
    let (mut lines, providers) = tokio::join!(join_all(clients), join_all(providers));
    let passed_over = tools.helms_passed_over(runner).await.into_iter();
    lines.extend(passed_over.map(|why| Section::Programs.line("helm", Health::Info, why)));
    let is_blocked = |lines: &Vec<Diagnosis>| lines.iter().any(|line| line.is_blocking);
    let none_can_run = providers.iter().all(is_blocked);
    for mut line in providers.into_iter().flatten() {
        if line.is_blocking && none_can_run {
            line.state = Health::Problem;
        }
        lines.push(line);
    }
    lines.extend(clusters(home));
    lines.sort_by_key(|line| line.section);
    lines
}

fn clusters(home: &Home) -> Vec<Diagnosis> {
    let line = |state, detail: String| Section::System.line("clusters", state, detail);
    let (mut lines, mut clusters) = (Vec::new(), Vec::new());
    for result in registry::list(home) {
        match result {
            Ok(cluster) => clusters.push(cluster),
            Err(error) => lines.push(line(Health::Problem, error.to_string())),
        }
    }
    for state in [State::Live, State::Kept, State::Abandoned] {
        let names = clusters.iter().filter(|(_, its)| *its == state);
        let names: Vec<&str> = names.map(|(entry, _)| entry.name.as_str()).collect();
        let line = |health, what| line(health, format!("{what}: {}", listed(&names, 5)));
        let left = |health, what| line(health, what).remedy("Run `kindwalk clean`.");
        lines.push(match state {
            _ if names.is_empty() => continue,
            State::Live => line(Health::Good, "in use by a running walk"),
            State::Kept => left(Health::Info, "left by --keep"),
            State::Abandoned => left(Health::Problem, "left by a run that ended badly"),
        });
    }
    if lines.is_empty() {
        lines.push(line(Health::Good, "none is left over".into()));
    }
    lines
}
