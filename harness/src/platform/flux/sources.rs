//! The objects that a HelmRelease takes its chart from.

use serde::Deserialize;
use serde_json::Value;

use crate::kube::text;
use crate::platform::manifests::Manifest;
use crate::platform::release::{Name, remote_chart};
use crate::platform::repository::{Repository, pinned_ref};
use crate::record::masking::without_login;
use crate::scenario::{Chart, Package, Source};

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct ChartSpec {
    chart: String,
    version: Option<String>,
    source_ref: Reference,
    reconcile_strategy: String,
    pub values_files: Vec<String>,
    pub ignore_missing_values_files: bool,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Reference {
    pub kind: String,
    pub name: String,
    pub namespace: Option<String>,
}

impl Reference {
    pub fn within(&self, namespace: &str) -> Name {
        Name {
            namespace: self.namespace.as_deref().unwrap_or(namespace).into(),
            name: self.name.clone(),
        }
    }
}

pub type Find<'a> = &'a dyn Fn(&Reference) -> Result<Manifest, String>;

/// Each error completes "kindwalk does not follow".
impl ChartSpec {
    pub fn package(&self, find: Find, repository: &Repository) -> Result<Package, String> {
        let Reference { kind, name, .. } = &self.source_ref;
        let mut package = match &**kind {
            "HelmRepository" => {
                let spec = &find(&self.source_ref)?.body["spec"];
                let chart = remote_chart(
                    text(&spec["url"]),
                    Some(&self.chart),
                    self.version.as_deref(),
                );
                with_access(Package::new(chart), spec)
            }
            "GitRepository" => self.in_git(find, repository)?,
            _ => return Err(format!("its source, the {kind} {name}")),
        };
        // That strategy adds the commit to the version, as an OCIRepository adds a digest.
        package.flux.digest = Some(self.reconcile_strategy == "Revision");
        Ok(package)
    }

    fn in_git(&self, find: Find, repository: &Repository) -> Result<Package, String> {
        // `flux bootstrap` gives this name to the repository that it reads.
        let is_bootstrapped = self.source_ref.name == "flux-system";
        let spec = match find(&self.source_ref) {
            Ok(source) => source.body["spec"].clone(),
            Err(_) if is_bootstrapped => Value::Null,
            Err(what) => return Err(what),
        };
        let (url, path) = (text(&spec["url"]), &self.chart);
        let chart = repository
            .chart(path)
            .filter(|_| is_bootstrapped || repository.has_url(url));
        let missing = || {
            format!(
                "its chart {path} of {}, which is not in this checkout",
                without_login(url)
            )
        };
        let mut package = Package::new(Source::Chart(Chart::Local(chart.ok_or_else(missing)?)));
        if spec["ref"]["semver"].is_string() {
            return Err("a GitRepository with a range of tags".into());
        }
        let pinned = ["commit", "tag"]
            .iter()
            .find_map(|it| spec["ref"][it].as_str());
        package.git_ref = pinned
            .map(str::to_owned)
            .or(pinned_ref(text(&spec["ref"]["name"])));
        Ok(package)
    }
}

pub fn of_oci_repository(spec: &Value) -> Package {
    let (url, wanted) = (text(&spec["url"]), &spec["ref"]);
    let chart = match (
        wanted["semver"].as_str(),
        wanted["tag"].as_str(),
        wanted["digest"].as_str(),
    ) {
        (.., Some(digest)) => remote_chart(&format!("{url}@{digest}"), None, None),
        (Some(range), ..) => remote_chart(url, None, Some(range)),
        // A tag cannot hold a `+`.
        (_, Some(tag), _) if tag != "latest" => {
            remote_chart(url, None, Some(&tag.replace('_', "+")))
        }
        _ => remote_chart(url, None, None),
    };
    with_access(Package::new(chart), spec)
}

fn with_access(mut package: Package, spec: &Value) -> Package {
    package.access.plain_http = spec["insecure"] == true;
    package
}
