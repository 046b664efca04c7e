//! Makes a scenario from one or two packages, which then takes the ordinary walk.

pub mod source;

use std::path::PathBuf;

use serde_json::json;

use crate::model::Via;
use crate::scenario::{
    Action, Delete, Deploy, KubernetesVersion, Package, Scenario, Source, Step, read_duration,
};
use crate::yaml::Node;

const ABOUT: &str =
    "This walk has no checks of its own. Its findings come from what each step changed.";

pub struct Audit {
    pub from: Source,
    pub to: Option<Source>,
    pub release: Option<String>,
    pub namespace: Option<String>,
    pub values: Vec<PathBuf>,
    pub via: Option<Via>,
    /// For each step's action, as a scenario writes it.
    pub timeout: Option<String>,
    pub kubernetes: Vec<KubernetesVersion>,
}

impl Audit {
    /// Names the walk.
    pub fn stem(&self) -> String {
        format!("audit-{}", source::name(&self.from))
    }

    pub fn scenario(&self) -> Result<Scenario, String> {
        let (first, last) = match self.to {
            Some(_) => ("old", "new"),
            None => ("package", "package"),
        };
        let mut scenario = Scenario {
            title: format!("Audit of {}", source::name(&self.from)),
            about: Some(ABOUT.into()),
            packages: [(first.into(), self.package(&self.from)?)].into(),
            steps: vec![
                self.step("Install", Action::Install(Deploy::new(first)))?,
                self.step("Apply it again", Action::Install(Deploy::new(first)))?,
            ],
            finally: vec![self.step("Delete", Action::Delete(Delete::new(last)))?],
            ..Scenario::default()
        };
        if let Some(to) = &self.to {
            scenario.packages.insert(last.into(), self.package(to)?);
            let mut upgrade = Deploy::new(last);
            upgrade.compare_fresh = Some(Vec::new());
            let name = "Upgrade, and compare with a fresh install";
            scenario
                .steps
                .push(self.step(name, Action::Upgrade(upgrade))?);
        }
        if self.kubernetes.len() > 1 {
            let versions: Vec<_> = self.kubernetes.iter().map(|v| v.to_string()).collect();
            scenario.matrix.insert("kubernetes".into(), json!(versions));
        } else {
            scenario.cluster.kubernetes = self.kubernetes.first().copied();
        }
        Ok(scenario)
    }

    fn step(&self, name: &str, action: Action) -> Result<Step, String> {
        let mut step = Step::new(name, action);
        if let Some(text) = &self.timeout {
            let timeout = Node::of_text(text).and_then(|node| read_duration(&node));
            step.timeout = timeout.map_err(|error| format!("`timeout`: {}", error.message))?;
        }
        Ok(step)
    }

    fn package(&self, source: &Source) -> Result<Package, String> {
        let sources = || std::iter::once(&self.from).chain(&self.to);
        let all_charts = sources().all(Source::is_chart);
        if !self.values.is_empty() && !sources().any(Source::is_chart) {
            return Err("--values is for charts, and no source is one".into());
        }
        if self.via == Some(Via::Helm) && !all_charts {
            return Err("--via helm needs each source to be a chart".into());
        }
        let values = self.values.iter().filter(|_| source.is_chart());
        let values = values.map(|file| source::real_path(file));
        let mut package = Package::new(source.clone());
        package.release = self.release.clone().or(Some(source::name(&self.from)));
        package.namespace = self.namespace.clone().unwrap_or(package.namespace);
        package.values_files = values.collect::<Result<_, _>>()?;
        // Helm cannot take over what kubectl installed.
        let common_route = if all_charts { Via::Helm } else { Via::Kubectl };
        package.via = self.via.unwrap_or(common_route);
        Ok(package)
    }
}
