//! The scenario of an audit: its packages and its cluster.

use serde_json::json;

use super::settings::{Audit, Version};
use super::source;
use crate::scenario::{Access, Action, Image, Package, Scenario, Script, Source, Step};

const ABOUT: &str =
    "An audit has no checks of its own. Its findings come from what each step changed.";

impl Audit {
    pub fn scenario(&self) -> Result<Scenario, String> {
        let mut scenario = Scenario {
            title: format!("Audit of {}", self.title),
            about: Some(ABOUT.into()),
            ..Scenario::default()
        };
        scenario.not_covered.clone_from(&self.unfollowed);
        if !self.is_walkable {
            // The walk is skipped, but a scenario needs a step.
            scenario.steps = vec![Step::new("Install", Action::Run(Script::new("false")))];
            return Ok(scenario);
        }
        self.check_flags()?;
        let mut from = self.package(&self.from, "--from-values")?;
        let with = self.stages.with.iter().map(|it| Package {
            // Its key names the release.
            release: None,
            ..self.in_namespace(it)
        });
        for mut package in with.chain(self.prerequisites.iter().cloned()) {
            let name = package.release.clone();
            let mut key = name
                .clone()
                .unwrap_or_else(|| source::name(&package.source));
            while ["old", "new", "package", &self.release()].contains(&&*key)
                || scenario.packages.contains_key(&key)
            {
                key = format!("with-{key}");
            }
            (package.is_prerequisite, package.keeps_its_values) = (true, name.is_some());
            package.release = name.or(Some(key.clone()));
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
        let via = self.via();
        if via.rules().renders_charts && !all_charts {
            return Err(format!("--via {via} needs each source to be a chart"));
        }
        let mut package = version.given.clone().unwrap_or_else(|| Package {
            git_ref: version.git_ref.clone(),
            values: version.values.clone(),
            ..self.in_namespace(&version.source)
        });
        if is_chart {
            let takes_common = version.takes_common_values;
            let files = common.values_files.iter().filter(|_| takes_common);
            for file in files.chain(&version.values_files) {
                package.values_files.push(source::real_path(file)?);
            }
            package
                .set
                .extend(common.set.iter().filter(|_| takes_common).cloned());
            let flags = common
                .helm_args
                .iter()
                .filter(|it| takes_common || !it.changes_render());
            package.helm_args.extend(flags.cloned());
            self.give_access(&mut package)?;
        }
        if package.via != via {
            (package.via, package.argocd, package.flux) =
                (via, Default::default(), Default::default());
        }
        if via.rules().tracks_objects {
            package
                .argocd
                .sync_options
                .splice(0..0, common.sync_options.clone());
        }
        Ok(package)
    }

    /// How the server of the earlier version is reached.
    pub fn access_of_from(&self) -> Result<Access, String> {
        Ok(self.package(&self.from, "--from-values")?.access)
    }

    fn release(&self) -> String {
        let given = self.deployment.release.clone();
        given.unwrap_or_else(|| source::name(&self.from.source))
    }

    fn in_namespace(&self, source: &Source) -> Package {
        let mut package = Package::new(source.clone());
        package.release = Some(self.release());
        package.namespace = (self.deployment.namespace.clone()).unwrap_or(package.namespace);
        package
    }
}
