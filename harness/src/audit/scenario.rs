//! The scenario of an audit: its packages and its cluster.

use serde_json::json;

use super::settings::{Audit, Version};
use super::source;
use crate::record::Via;
use crate::scenario::{Access, Image, Package, Scenario, Source};

const ABOUT: &str =
    "An audit has no checks of its own. Its findings come from what each step changed.";

impl Audit {
    pub fn scenario(&self) -> Result<Scenario, String> {
        let mut scenario = Scenario {
            title: format!("Audit of {}", self.title),
            about: Some(ABOUT.into()),
            ..Scenario::default()
        };
        self.check_flags()?;
        let mut from = self.package(&self.from, "--from-values")?;
        for source in &self.stages.with {
            // The key also names the release.
            let mut key = source::name(source);
            while ["old", "new", "package", &self.release()].contains(&&*key)
                || scenario.packages.contains_key(&key)
            {
                key = format!("with-{key}");
            }
            let mut package = self.in_namespace(source, key.clone());
            package.is_prerequisite = true;
            self.give_access(&mut package)?;
            scenario.packages.insert(key, package);
        }
        from.is_previous = self.to.is_some();
        let (first, last) = match self.to {
            Some(_) => ("old", "new"),
            None => ("package", "package"),
        };
        scenario.packages.insert(first.into(), from);
        if let Some(to) = &self.to {
            let to = self.package(to, "--to-values")?;
            scenario.packages.insert(last.into(), to);
        }
        let namespace = self.deployment.namespace.as_deref();
        (self.stages).add_steps(&mut scenario, (first, last), namespace)?;
        scenario.cluster.workers = self.workers;
        scenario.cluster.containers = self.stages.needs_containers();
        scenario.cluster.node_image.clone_from(&self.node_image);
        let image = |name: &String| Image {
            name: name.clone(),
            build: None,
        };
        scenario.cluster.images = self.images.iter().map(image).collect();
        if self.kubernetes.len() > 1 {
            let versions: Vec<_> = self.kubernetes.iter().map(|v| v.to_string()).collect();
            scenario.matrix.insert("kubernetes".into(), json!(versions));
        } else {
            scenario.cluster.kubernetes = self.kubernetes.first().copied();
        }
        Ok(scenario)
    }

    /// Refuses the flags that are for charts, unless a source is one.
    fn check_flags(&self) -> Result<(), String> {
        let has_access = self.servers.access != Access::default();
        let flags = [
            ("--values is", !self.deployment.values_files.is_empty()),
            ("--set is", !self.deployment.set.is_empty()),
            ("--helm-args is", !self.deployment.helm_args.is_empty()),
            ("a login, --ca-file and --plain-http are", has_access),
        ];
        let given = flags.into_iter().find(|(_, is_given)| *is_given);
        match given.filter(|_| !self.sources().any(Source::is_chart)) {
            Some((flag, _)) => Err(format!("{flag} for charts, and no source is one")),
            None => Ok(()),
        }
    }

    /// `flag` gave the version's own values.
    fn package(&self, version: &Version, flag: &str) -> Result<Package, String> {
        let (common, is_chart) = (&self.deployment, version.source.is_chart());
        let all_charts = self.sources().all(Source::is_chart);
        if !version.values_files.is_empty() && !is_chart {
            return Err(format!("{flag} is for a chart, and that source is none"));
        }
        // One route for all, since Helm cannot take over what kubectl installed.
        let via = common.via.unwrap_or(Via::default_for(all_charts));
        if via.rules().renders_charts && !all_charts {
            return Err(format!("--via {via} needs each source to be a chart"));
        }
        let mut package = self.in_namespace(&version.source, self.release());
        (package.git_ref, package.values) = (version.git_ref.clone(), version.values.clone());
        if is_chart {
            let takes_common = version.takes_common_values;
            let files = common.values_files.iter().filter(|_| takes_common);
            for file in files.chain(&version.values_files) {
                package.values_files.push(source::real_path(file)?);
            }
            package.set = Vec::from_iter(common.set.iter().filter(|_| takes_common).cloned());
            package.helm_args.clone_from(&common.helm_args);
            (package.helm_args).retain(|it| takes_common || !it.changes_render());
            self.give_access(&mut package)?;
        }
        package.via = via;
        if via.rules().tracks_objects {
            package.argocd.sync_options.clone_from(&common.sync_options);
        }
        Ok(package)
    }

    fn release(&self) -> String {
        let given = self.deployment.release.clone();
        given.unwrap_or_else(|| source::name(&self.from.source))
    }

    fn in_namespace(&self, source: &Source, release: String) -> Package {
        let mut package = Package::new(source.clone());
        package.release = Some(release);
        package.namespace = (self.deployment.namespace.clone()).unwrap_or(package.namespace);
        package
    }
}
