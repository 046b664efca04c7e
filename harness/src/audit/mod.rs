//! Makes a scenario from one or two packages, which then takes the ordinary walk.

mod baseline;
mod blind_spot;
mod charts;
mod ct_config;
mod exclusions;
mod fallbacks;
mod lineage;
mod logins;
mod lookout;
mod moves;
mod outline;
mod prerequisites;
mod printed;
mod repository;
pub mod source;
mod stages;
mod walk_names;
mod working_tree;

use std::path::PathBuf;

use serde_json::json;

use crate::record::Via;
use crate::scenario::{
    Access, HelmFlag, KubernetesVersion, Package, Repository, Scenario, Source, Values,
    read_duration,
};
use crate::yaml::Node;
pub use charts::charts_in;
pub use ct_config::CtConfig;
pub use printed::printed;
pub use repository::{ChartRepository, ChoiceError};
pub use stages::Stage;
use stages::Stages;

const ABOUT: &str =
    "An audit has no checks of its own. Its findings come from what each step changed.";

#[derive(Clone)]
pub struct Audit {
    /// What is audited, for the walk's name and for its title.
    pub name: String,
    pub title: String,
    pub from: Source,
    pub from_ref: Option<String>,
    /// If nobody could install `from`, `to` is audited alone.
    pub may_skip_upgrade: bool,
    pub to: Option<Source>,
    pub release: Option<String>,
    pub namespace: Option<String>,
    /// Prerequisites, in the order of their installation.
    pub with: Vec<Source>,
    pub values: Vec<PathBuf>,
    pub from_values: Vec<PathBuf>,
    pub from_inline_values: Values,
    /// The other values that `from` was tested with in its time.
    pub from_own_values: Vec<Values>,
    /// `values`, `set` and the Helm flags that change the render are for `to` alone.
    pub spares_from: bool,
    pub to_values: Vec<PathBuf>,
    pub access: Access,
    /// The URLs that the login is for, if the user has named them.
    pub login_for: Vec<String>,
    pub repositories: Vec<Repository>,
    pub helm_args: Vec<HelmFlag>,
    /// As Helm's `--set` takes them.
    pub set: Vec<String>,
    pub workers: usize,
    pub via: Option<Via>,
    /// For each step's action, as a scenario writes it.
    pub timeout: Option<String>,
    pub kubernetes: Vec<KubernetesVersion>,
    /// Users' own objects: files, folders or kustomizations.
    pub objects: Vec<Source>,
    pub skip: Vec<Stage>,
}

impl Audit {
    /// Names the walk.
    pub fn stem(&self) -> String {
        format!("audit-{}", self.name)
    }

    pub fn scenario(&self) -> Result<Scenario, String> {
        let timeout = self
            .timeout
            .as_ref()
            .map(|text| Node::of_text(text).and_then(|node| read_duration(&node)));
        let stages = Stages {
            has_upgrade: self.to.is_some(),
            objects: &self.objects,
            namespace: self.namespace.as_deref(),
            skip: &self.skip,
            timeout: timeout
                .transpose()
                .map_err(|error| format!("`timeout`: {}", error.message))?,
        };
        let (first, last) = stages.packages();
        let mut package = Package {
            git_ref: self.from_ref.clone(),
            values: self.from_inline_values.clone(),
            ..self.package(&self.from, ("--from-values", &self.from_values))?
        };
        if self.spares_from {
            package.values_files.drain(..self.values.len());
            package.set.clear();
            package.helm_args.retain(|it| !it.changes_render());
        }
        let release = package.release.as_deref().unwrap_or_default();
        let mut with = prerequisites::packages(&self.with, self.namespace.as_deref(), release);
        for (_, prerequisite) in &mut with {
            self.give_access(prerequisite)?;
        }
        let mut scenario = Scenario {
            title: format!("Audit of {}", self.title),
            about: Some(ABOUT.into()),
            setup: with
                .iter()
                .map(|(key, _)| stages.prerequisite(key))
                .collect(),
            packages: with.into_iter().chain([(first.into(), package)]).collect(),
            steps: stages.steps()?,
            finally: stages.finally(),
            ..Scenario::default()
        };
        if let Some(to) = &self.to {
            scenario.packages[first].is_previous = true;
            let package = self.package(to, ("--to-values", &self.to_values))?;
            scenario.packages.insert(last.into(), package);
        }
        scenario.cluster.workers = self.workers;
        if self.kubernetes.len() > 1 {
            let versions: Vec<_> = self.kubernetes.iter().map(|v| v.to_string()).collect();
            scenario.matrix.insert("kubernetes".into(), json!(versions));
        } else {
            scenario.cluster.kubernetes = self.kubernetes.first().copied();
        }
        Ok(scenario)
    }

    /// `own_values` are for this version alone, and `flag` gave them.
    fn package(
        &self,
        source: &Source,
        (flag, own_values): (&str, &[PathBuf]),
    ) -> Result<Package, String> {
        let sources = || std::iter::once(&self.from).chain(&self.to);
        let all_charts = sources().all(Source::is_chart);
        for (flag, count) in [
            ("--values", self.values.len()),
            ("--set", self.set.len()),
            ("--helm-args", self.helm_args.len()),
        ] {
            if count > 0 && !sources().any(Source::is_chart) {
                return Err(format!("{flag} is for charts, and no source is one"));
            }
        }
        if self.access != Access::default() && !sources().any(Source::is_chart) {
            return Err(
                "a login, --ca-file and --plain-http are for charts, and no source is one".into(),
            );
        }
        if !own_values.is_empty() && !source.is_chart() {
            return Err(format!("{flag} is for a chart, and that source is none"));
        }
        if self.via == Some(Via::Helm) && !all_charts {
            return Err("--via helm needs each source to be a chart".into());
        }
        let values = self
            .values
            .iter()
            .chain(own_values)
            .filter(|_| source.is_chart());
        let values = values.map(|file| source::real_path(file));
        let mut package = Package::new(source.clone());
        package.release = self.release.clone().or(Some(source::name(&self.from)));
        package.namespace = self.namespace.clone().unwrap_or(package.namespace);
        package.values_files = values.collect::<Result<_, _>>()?;
        if source.is_chart() {
            package.set.clone_from(&self.set);
            package.helm_args.clone_from(&self.helm_args);
            self.give_access(&mut package)?;
        }
        // Helm cannot take over what kubectl installed.
        let common_route = if all_charts { Via::Helm } else { Via::Kubectl };
        package.via = self.via.unwrap_or(common_route);
        Ok(package)
    }
}
