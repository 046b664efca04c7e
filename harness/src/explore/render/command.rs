//! What a maintainer types to see the same as kindwalk.

use super::replay::PARENT;
use super::target::Target;
use crate::explore::values::{Circumstance, Configuration};
use crate::process::Cmd;

impl Target {
    /// `kubernetes` is the cluster's version.
    pub fn command(&self, configuration: &Configuration, kubernetes: &str) -> String {
        let (mut before, mut chart, mut values) = (
            String::new(),
            self.shown.source.clone(),
            self.shown_values(configuration),
        );
        if configuration.has(&Circumstance::Subchart) {
            let unpack = self.shown.unpacked_in("parent/charts");
            before = format!("{unpack} && echo '{PARENT}' > parent/Chart.yaml && ");
            chart = vec!["./parent".into()];
            let nested = self.values_of_parent(configuration).into_iter();
            values = Vec::from_iter(
                nested.flat_map(|(name, it)| ["--set-json".into(), format!("{name}={it}")]),
            );
        } else if configuration.has(&Circumstance::Digest) {
            let version = self.version_with_digest();
            let package = Cmd::new("helm").args(["package", "--version", &version]);
            before = self.shown.on_folder(&package) + " && ";
            chart = vec![format!(
                "./{}-{version}.tgz",
                self.model.charts.root().metadata.name
            )];
        }
        let needs_version = self.model.charts.mentions("KubeVersion")
            || configuration.has(&Circumstance::VendorVersion);
        let flags = self.flags(configuration, needs_version.then_some(kubernetes));
        let template =
            Cmd::new("helm").args(["template", &self.installation_in(configuration).release]);
        before + &template.args(chart).args(values).args(flags).line()
    }

    pub fn lint_command(&self, configuration: &Configuration) -> String {
        let lint = Cmd::new("helm")
            .arg("lint")
            .args(self.shown_values(configuration));
        self.shown.on_folder(&lint)
    }

    fn shown_values(&self, configuration: &Configuration) -> Vec<String> {
        [
            self.shown.values.clone(),
            self.required.flags(),
            configuration.flags(),
        ]
        .concat()
    }
}
