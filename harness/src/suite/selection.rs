//! Which walks a run takes: vars, versions, tags and shards.

use std::collections::BTreeSet;
use std::fmt;
use std::path::PathBuf;

use super::env::{self, List};
use super::preflight::invalid_scenarios;
use super::{Console, Failure};
use crate::scenario::{self, KubernetesVersion, Overrides, Plan};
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
    pub fn find(&self, paths: &[PathBuf], console: &Console) -> Result<Vec<Plan>, Failure> {
        self.among(self.discover(paths, console)?)
    }

    /// All their walks, whatever the tags and the shard.
    pub fn discover(&self, paths: &[PathBuf], console: &Console) -> Result<Vec<Plan>, Failure> {
        let plans = scenario::discover(paths, &self.overrides());
        plans.map_err(|errors| invalid_scenarios(errors, console))
    }

    pub fn among(&self, plans: Vec<Plan>) -> Result<Vec<Plan>, Failure> {
        let selected = self.with_shards(plans)?;
        Ok(selected.into_iter().map(|(plan, _)| plan).collect())
    }

    /// The selected walks, each with the shard that holds it alone.
    pub fn with_shards(&self, plans: Vec<Plan>) -> Result<Vec<(Plan, Shard)>, Failure> {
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
            (self.shard.is_none_or(is_in)).then_some((plan, shard))
        };
        Ok(plans.into_iter().filter_map(select).collect())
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
