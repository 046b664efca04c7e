//! Makes a scenario from one or two packages, which then takes the ordinary walk.

pub mod source;
mod stages;

use std::path::PathBuf;

use serde_json::json;

use crate::model::Via;
use crate::scenario::{KubernetesVersion, Package, Scenario, Source, read_duration};
use crate::yaml::Node;
pub use stages::Stage;
use stages::Stages;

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
    /// Users' own objects: files, folders or kustomizations.
    pub objects: Vec<Source>,
    pub skip: Vec<Stage>,
}

impl Audit {
    /// Names the walk.
    pub fn stem(&self) -> String {
        format!("audit-{}", source::name(&self.from))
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
        let mut scenario = Scenario {
            title: format!("Audit of {}", source::name(&self.from)),
            about: Some(ABOUT.into()),
            packages: [(first.into(), self.package(&self.from)?)].into(),
            steps: stages.steps()?,
            finally: stages.finally(),
            ..Scenario::default()
        };
        if let Some(to) = &self.to {
            scenario.packages[first].is_previous = true;
            scenario.packages.insert(last.into(), self.package(to)?);
        }
        if self.kubernetes.len() > 1 {
            let versions: Vec<_> = self.kubernetes.iter().map(|v| v.to_string()).collect();
            scenario.matrix.insert("kubernetes".into(), json!(versions));
        } else {
            scenario.cluster.kubernetes = self.kubernetes.first().copied();
        }
        Ok(scenario)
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
