//! What a maintainer types to see the same as kindwalk.

use std::path::Path;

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
            before = self.making_of_parent(std::mem::take(&mut values)) + " && ";
            chart = vec!["./parent".into()];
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

    /// Helm moves the values under the chart's name, so that the command spells out none from the user's files.
    fn making_of_parent(&self, values: Vec<String>) -> String {
        let unpack = self.shown.unpacked_in("parent/charts");
        let parent = format!("{unpack} && echo '{PARENT}' > parent/Chart.yaml");
        if values.is_empty() {
            return parent;
        }
        let name = &self.model.charts.root().metadata.name;
        let nesting = format!(
            r#"{{{{ set (pick .Values "global") "{name}" (omit .Values "global") | toYaml }}}}"#
        );
        let write =
            (Cmd::new("echo").arg(nesting)).stdout_to(Path::new("nesting/templates/values.yaml"));
        let render = (Cmd::new("helm")
            .args(["template", "./nesting"])
            .args(values))
        .stdout_to(Path::new("parent/values.yaml"));
        format!(
            "{parent} && mkdir -p nesting/templates && cp parent/Chart.yaml nesting && {} && {}",
            write.line(),
            render.line()
        )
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
