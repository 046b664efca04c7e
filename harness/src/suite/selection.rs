//! Which walks a run takes: vars, versions, tags and shards.

use std::collections::BTreeSet;
use std::fmt;
use std::path::PathBuf;

use super::env::{self, List};
use super::reporter::annotation;
use super::{Console, Failure, Stream};
use crate::scenario::{self, KubernetesVersion, Overrides, Plan, ScenarioError};
use crate::walk;
use crate::wording::listed;

#[derive(Debug, clap::Args)]
#[command(next_help_heading = "Which walks", mut_args = env::configure)]
pub struct Selection {
    /// Use this Kubernetes version, such as 1.34.3 or 1.34; several make a walk each
    #[arg(long, env = "KINDWALK_KUBERNETES", value_name = "VERSION")]
    #[arg(value_delimiter = ',', value_parser = env::list(str::parse::<KubernetesVersion>))]
    kubernetes: Vec<List<KubernetesVersion>>,

    /// Override a scenario's variable or matrix axis
    #[arg(long, env = "KINDWALK_SET", value_name = "KEY=VALUE")]
    #[arg(value_parser = env::list(assignment))]
    set: Vec<List<(String, String)>>,

    /// Take only the scenarios with any of these tags
    #[arg(long, env = "KINDWALK_TAG", value_delimiter = ',', value_parser = env::list(tag))]
    tag: Vec<List<String>>,

    /// Leave out the scenarios with any of these tags
    #[arg(long, env = "KINDWALK_SKIP_TAG", value_name = "TAG")]
    #[arg(value_delimiter = ',', value_parser = env::list(tag))]
    skip_tag: Vec<List<String>>,

    /// Take only part I of N; walks are dealt out in name order, and an empty part passes
    #[arg(long, env = "KINDWALK_SHARD", value_name = "I/N", value_parser = env::one(shard))]
    shard: Option<Shard>,
}

#[derive(Clone, Copy, Debug)]
pub struct Shard {
    /// From 1.
    part: usize,
    of: usize,
}

pub struct Selected {
    pub plan: Plan,
    /// The shard that holds this walk alone.
    pub shard: Shard,
}

impl Selection {
    pub fn has_tag(&self, name: &str) -> bool {
        self.tag.iter().flatten().any(|tag| tag == name)
    }

    pub fn overrides(&self) -> Overrides {
        Overrides {
            set: self.set.concat(),
            kubernetes: self.kubernetes.concat(),
        }
    }

    /// The selected walks of these files and folders, in the order found.
    pub fn find(&self, paths: &[PathBuf], console: &Console) -> Result<Vec<Selected>, Failure> {
        let plans = scenario::discover(paths, &self.overrides());
        self.among(plans.map_err(|errors| invalid_scenarios(errors, console))?)
    }

    pub fn among(&self, plans: Vec<Plan>) -> Result<Vec<Selected>, Failure> {
        let (wanted, skipped) = (self.tag.concat(), self.skip_tag.concat());
        let has_any =
            |plan: &Plan, tags: &[String]| plan.scenario.tags.iter().any(|tag| tags.contains(tag));
        let (plans, others): (Vec<_>, Vec<_>) = plans.into_iter().partition(|plan| {
            (wanted.is_empty() || has_any(plan, &wanted)) && !has_any(plan, &skipped)
        });
        if plans.is_empty() {
            let tags: BTreeSet<_> = others.iter().flat_map(|p| &p.scenario.tags).collect();
            return Err(Failure::input(format!(
                "--tag and --skip-tag leave no walk; the scenarios are tagged with {}",
                listed(tags, 12)
            )));
        }
        // Shards are assigned by name, so the order and spelling of paths do not matter.
        let mut names: Vec<String> = plans.iter().map(|plan| plan.name.clone()).collect();
        names.sort();
        let select = |plan: Plan| {
            let rank = names.partition_point(|name| *name < plan.name);
            let is_in = |Shard { part, of }| rank % of + 1 == part;
            let shard = Shard {
                part: rank + 1,
                of: names.len(),
            };
            (self.shard.is_none_or(is_in)).then_some(Selected { plan, shard })
        };
        Ok(plans.into_iter().filter_map(select).collect())
    }
}

pub fn invalid_scenarios(errors: Vec<ScenarioError>, console: &Console) -> Failure {
    for error in &errors {
        let at = (error.file.as_deref(), error.line);
        annotation::invalid_scenario(console, at, &error.message);
    }
    Failure::inputs(errors)
}

/// Each once, however many walks of a matrix have it.
pub fn ineffective_keys<'a>(plans: impl IntoIterator<Item = &'a Plan>) -> Vec<ScenarioError> {
    let mut keys = Vec::new();
    for plan in plans {
        for key in &plan.scenario.ineffective_keys {
            if !keys.contains(key) {
                keys.push(key.clone());
            }
        }
    }
    keys
}

/// Reads what the walks would read from disk, so that bad input starts no cluster.
pub fn preflight<'a>(
    plans: impl IntoIterator<Item = &'a Plan> + Clone,
    until: Option<&str>,
    console: &Console,
) -> Result<(), Failure> {
    for key in ineffective_keys(plans.clone()) {
        console.write(Stream::Err, &format!("warning: {key}"));
    }
    // The walks of one matrix mostly share their problems.
    let mut problems = Vec::new();
    for plan in plans {
        let last = until.map(|step| plan.scenario.find_step(step)).transpose();
        let last = last.map_err(|why| format!("--until: in {}, {why}", plan.stem));
        if let Err(problem) = last.and_then(|_| walk::preflight(plan))
            && !problems.contains(&problem)
        {
            annotation::invalid_scenario(console, (plan.file.as_deref(), None), &problem);
            problems.push(problem);
        }
    }
    if problems.is_empty() {
        Ok(())
    } else {
        Err(Failure::inputs(problems))
    }
}

fn tag(text: &str) -> Result<String, String> {
    Ok(text.to_owned())
}

fn assignment(text: &str) -> Result<(String, String), String> {
    match text.split_once('=') {
        Some((key, value)) if !key.is_empty() => Ok((key.to_owned(), value.to_owned())),
        _ => Err(format!("`{text}` is not KEY=VALUE")),
    }
}

fn shard(text: &str) -> Result<Shard, String> {
    match text.split_once('/').map(|(i, n)| (i.parse(), n.parse())) {
        Some((Ok(part), Ok(of))) if (1..=of).contains(&part) => Ok(Shard { part, of }),
        _ => Err(format!(
            "`{text}` is not a shard; write I/N with I from 1 to N, such as 2/3"
        )),
    }
}

impl fmt::Display for Shard {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}/{}", self.part, self.of)
    }
}
