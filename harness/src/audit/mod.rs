//! Makes a scenario from one or two packages, which then takes the ordinary walk.

mod source;

use std::path::PathBuf;

use indexmap::IndexMap;
use serde::Serialize;
use serde_json::{Value, json};

pub use source::Source;

use crate::model::Via;
use crate::scenario::{KubernetesVersion, to_yaml};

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

#[derive(Serialize)]
struct File {
    kindwalk: u32,
    title: String,
    about: &'static str,
    #[serde(flatten)]
    versions: Value,
    packages: IndexMap<&'static str, Package>,
    steps: Vec<Step>,
    finally: Vec<Step>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Package {
    #[serde(flatten)]
    source: Source,
    release: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    namespace: Option<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    values_files: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    via: Option<Via>,
}

#[derive(Serialize)]
struct Step {
    name: &'static str,
    #[serde(flatten)]
    action: Value,
    #[serde(skip_serializing_if = "Option::is_none")]
    timeout: Option<String>,
}

impl Audit {
    /// Names the walk.
    pub fn stem(&self) -> String {
        format!("audit-{}", self.from.name())
    }

    /// The scenario's text.
    pub fn scenario(&self) -> Result<String, String> {
        let step = |name, action| Step {
            name,
            action,
            timeout: self.timeout.clone(),
        };
        let (first, last) = match self.to {
            Some(_) => ("old", "new"),
            None => ("package", "package"),
        };
        let mut packages = IndexMap::from([(first, self.package(&self.from)?)]);
        let mut steps = vec![
            step("Install", json!({"install": first})),
            step("Apply it again", json!({"install": first})),
        ];
        if let Some(to) = &self.to {
            packages.insert(last, self.package(to)?);
            let upgrade = json!({"upgrade": {"package": last, "compareFresh": true}});
            steps.push(step("Upgrade, and compare with a fresh install", upgrade));
        }
        let versions: Vec<_> = self.kubernetes.iter().map(|v| v.to_string()).collect();
        let file = File {
            kindwalk: 1,
            title: format!("Audit of {}", self.from.name()),
            about: "This walk has no checks of its own. Its findings come from what each step changed.",
            versions: match &versions[..] {
                [] => json!({}),
                [only] => json!({"cluster": {"kubernetes": only}}),
                _ => json!({"matrix": {"kubernetes": versions}}),
            },
            packages,
            steps,
            finally: vec![step("Delete", json!({"delete": last}))],
        };
        literal_yaml(&file)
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
        let values = values.map(|file| source::path_text(&source::real_path(file)?));
        Ok(Package {
            source: source.clone(),
            release: self.release.clone().unwrap_or_else(|| self.from.name()),
            namespace: self.namespace.clone(),
            values_files: values.collect::<Result<_, _>>()?,
            // Helm cannot take over what kubectl installed.
            via: self.via.or((!all_charts).then_some(Via::Kubectl)),
        })
    }
}

/// Scenario text in which no value is taken for a var.
pub fn literal_yaml(value: &impl Serialize) -> Result<String, String> {
    let text = to_yaml(value).map_err(|error| format!("cannot write the scenario: {error}"))?;
    Ok(text.replace("${{", "$${{"))
}
