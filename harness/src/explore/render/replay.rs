//! Renders one configuration as a user would: plain Helm, on the chart as it is.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::sync::Arc;

use regex::regex;
use serde_json::{Map, Value};

use super::copy::write_unchanged;
use super::helm::{Helm, Ran, write};
use super::output::{Output, Rendering, Schemas};
use super::target::Target;
use crate::explore::request::ExploreError;
use crate::explore::values::{Circumstance, Configuration, is_truthy, merge};
use crate::manifest::chart::CHART_FILE;

pub(super) const PARENT: &str = "{apiVersion: v2, name: parent, version: 1.0.0}";

/// A chart may take its time to generate keys.
pub(super) const SPARE_SECONDS: usize = 20;

impl Target {
    /// `kubernetes` is the cluster's version.
    pub fn replay(
        &self,
        configuration: &Configuration,
        kubernetes: &str,
        schemas: Schemas,
        helm: &Helm,
    ) -> Result<Rendering, ExploreError> {
        let installation = self.installation_in(configuration);
        let mut arguments = vec!["template".into(), installation.release.into()];
        arguments.extend(self.chart_and_values(configuration, helm)?);
        arguments.extend(
            self.flags(configuration, Some(kubernetes))
                .into_iter()
                .map(OsString::from),
        );

        Ok(
            match helm.run(&arguments, self.work_to_replay(), SPARE_SECONDS)? {
                Ran::Printed(text) => self.by_template(&text, &installation.namespace, schemas),
                Ran::Failed(error) => Rendering::of_error(&error),
                Ran::Runaway(how) => Rendering::Runaway(how),
                Ran::OutOfTime => Rendering::Untried,
            },
        )
    }

    fn chart_and_values(
        &self,
        configuration: &Configuration,
        helm: &Helm,
    ) -> Result<Vec<OsString>, ExploreError> {
        let (charts, copy) = (&self.model.charts, helm.path("copy"));
        if configuration.has(&Circumstance::Subchart) {
            let values = Value::from(self.values_of_parent(configuration));
            write_unchanged(charts, &copy.join("charts/chart"))?;
            write(&copy.join(CHART_FILE), PARENT)?;
            write(&copy.join("values.yaml"), crate::yaml::to_json(&values))?;
            return Ok(vec![copy.into()]);
        }
        let mut arguments = vec![self.chart.clone()];
        if configuration.has(&Circumstance::Digest) {
            let (metadata, line) = (
                charts.text(CHART_FILE),
                format!("version: {}", self.version_with_digest()),
            );
            write_unchanged(charts, &copy)?;
            write(
                &copy.join(CHART_FILE),
                &*regex!(r"(?m)^version:.*$").replace(&metadata, line),
            )?;
            arguments[0] = copy.into();
        }
        arguments.extend(self.values_flags.clone());
        arguments.extend(configuration.flags().into_iter().map(OsString::from));
        Ok(arguments)
    }

    /// All that it is given, as a chart that has it for a subchart gives that.
    fn values_of_parent(&self, configuration: &Configuration) -> Map<String, Value> {
        let mut values = self.model.given.clone();
        for more in [&self.required, configuration] {
            merge(&mut values, &more.values().into());
        }
        let global = values.as_object_mut().and_then(|it| it.remove("global"));
        let own = (self.model.charts.root().metadata.name.clone(), Some(values));
        let both = [own, ("global".into(), global)].into_iter();
        both.filter_map(|(name, it)| Some((name, it.filter(is_truthy)?)))
            .collect()
    }

    pub(super) fn version_with_digest(&self) -> String {
        let version = self.model.charts.root().metadata.version.as_deref();
        let plain = version
            .and_then(|it| it.split('+').next())
            .unwrap_or_default();
        format!("{plain}{}", Circumstance::DIGEST)
    }

    /// All but the values.
    pub(super) fn flags(
        &self,
        configuration: &Configuration,
        kubernetes: Option<&str>,
    ) -> Vec<String> {
        let (mut flags, apis) = (Vec::new(), self.apis_in(configuration));
        // Without the flag, Helm would take the namespace of the kubeconfig.
        flags.extend([
            "--namespace".into(),
            self.installation_in(configuration).namespace,
        ]);
        if let Some(version) = kubernetes {
            let is_vendors = configuration.has(&Circumstance::VendorVersion);
            let suffix = if is_vendors {
                Circumstance::VENDOR_SUFFIX
            } else {
                ""
            };
            flags.extend(["--kube-version".into(), format!("{version}{suffix}")]);
        }
        if !apis.is_empty() {
            flags.extend(["--api-versions".into(), apis.join(",")]);
        }
        flags.extend(
            configuration
                .has(&Circumstance::Upgrade)
                .then(|| "--is-upgrade".into()),
        );
        flags
    }

    fn by_template(&self, printed: &str, namespace: &str, schemas: Schemas) -> Rendering {
        let mut texts = BTreeMap::<_, String>::new();
        for document in format!("\n{printed}").split("\n---\n# Source: ").skip(1) {
            let (name, text) = document.split_once('\n').unwrap_or((document, ""));
            if let Some(file) = self.model.file_named(name) {
                *texts.entry(file).or_default() += &format!("\n---\n{text}");
            }
        }
        let parse =
            |(file, text): (_, String)| (file, Arc::new(Output::parse(&text, namespace, schemas)));
        Rendering::Made(texts.into_iter().map(parse).collect())
    }
}
