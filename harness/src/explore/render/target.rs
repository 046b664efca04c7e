//! One version of the chart, as Helm is given it.

use std::ffi::OsString;

use regex::regex;
use serde_json::{Map, Value};

use super::helm::{Helm, Ran, Work, write};
use crate::explore::chart::Charts;
use crate::explore::model::Model;
use crate::explore::reader::is_served_everywhere;
use crate::explore::request::{ExploreError, Version};
use crate::explore::values::{Circumstance, Configuration, Key, merge};
use crate::manifest::Installation;
use crate::manifest::chart::CHART_FILE;
use crate::package::render::shown::ShownChart;
use crate::package::{Files, failed};
use crate::scenario::HelmFlag;

/// Only for choosing values, while the cluster's own is not known.
const RECENT_KUBERNETES: &str = "1.34.0";

pub struct Target {
    pub model: Model,
    pub installation: Installation,
    /// The version of Kubernetes that batches are rendered for.
    pub kubernetes: String,
    pub(super) chart: OsString,
    /// Those that give the package's own values.
    pub(super) values_flags: Vec<OsString>,
    pub(super) shown: ShownChart,
    /// What the chart requires and the package does not give. It is part of every configuration.
    pub required: Configuration,
    /// The package's own values that are integers, as only `--set` makes them.
    pub integers: Vec<Key>,
    /// The package's own values, if they break the render and so are left out of the others.
    pub own: Option<Configuration>,
}

impl Target {
    pub fn load(
        version: &Version,
        kubernetes: Option<&str>,
        helm: &Helm,
    ) -> Result<Self, ExploreError> {
        let (input, files) = (&version.chart, Files::new(&helm.scratch, &helm.working_dir));
        let mut own = input.clone();
        let mut flags = HelmFlag::group(&input.render_flags);
        flags.retain(|it| regex!(r"^(--set.*|--values|-f)$").is_match(it.name()));
        own.render_flags = HelmFlag::words(&flags);
        let mut values_flags = own.arguments(&files);
        let chart = values_flags.remove(0);
        let words = own
            .set
            .iter()
            .chain(&own.render_flags)
            .flat_map(|it| it.split(','));
        let integers = words.filter_map(|it| regex!(r"^(?:--set=)?([\w.-]+)=-?\d+$").captures(it));
        let charts = Charts::load(&input.path).map_err(failed("read", &input.path))?;
        let mut kubernetes = kubernetes.unwrap_or(RECENT_KUBERNETES).to_owned();
        kubernetes += if kubernetes.matches('.').count() == 1 {
            ".0"
        } else {
            ""
        };
        Ok(Self {
            model: Model::new(charts, given_values(&values_flags, helm)?, &kubernetes),
            installation: input.installation.clone(),
            integers: integers.map(|it| Key::dotted(&it[1])).collect(),
            shown: version.shown.clone(),
            required: Configuration::default(),
            own: None,
            kubernetes,
            chart,
            values_flags,
        })
    }

    /// The same chart with its defaults.
    pub fn without_values(mut self, own: Configuration) -> Self {
        self.shown.values.clear();
        Self {
            model: Model::new(self.model.charts, Map::new().into(), &self.kubernetes),
            values_flags: Vec::new(),
            required: Configuration::default(),
            integers: Vec::new(),
            own: Some(own),
            ..self
        }
    }

    /// Whether it is some of the values in `own`.
    pub fn is_own(&self, configuration: &Configuration) -> bool {
        configuration.len() > 0 && self.own.iter().any(|it| it.includes(configuration))
    }

    pub fn require(&mut self, required: Configuration) {
        merge(&mut self.model.base, &required.values().into());
        self.values_flags
            .extend(required.flags().into_iter().map(OsString::from));
        self.required = required;
    }

    pub fn installation_in(&self, configuration: &Configuration) -> Installation {
        let mut installation = self.installation.clone();
        for circumstance in &configuration.circumstances {
            match circumstance {
                Circumstance::OtherRelease => {
                    installation.release = Circumstance::OTHER_RELEASE.into()
                }
                Circumstance::LongRelease => {
                    installation.release = Circumstance::LONG_RELEASE.into()
                }
                Circumstance::OtherNamespace => {
                    installation.namespace = Circumstance::OTHER_NAMESPACE.into()
                }
                _ => {}
            }
        }
        installation
    }

    /// Those that the templates ask for and get. By itself Helm knows no kinds, and no add-ons.
    pub(super) fn apis_in<'a>(&'a self, configuration: &'a Configuration) -> Vec<&'a str> {
        let asked = self.model.reading.apis.iter().filter(|api| {
            let has_kind = api
                .rsplit('/')
                .next()
                .is_some_and(|it| it.starts_with(char::is_uppercase));
            has_kind && is_served_everywhere(api) == Some(true)
        });
        let offered = configuration
            .circumstances
            .iter()
            .filter_map(|it| match it {
                Circumstance::Api(api) => Some(api),
                _ => None,
            });
        asked.chain(offered).map(|it| &**it).collect()
    }

    pub fn work_to_replay(&self) -> Work {
        let steps: usize = self.model.reading.files.values().map(|it| it.steps).sum();
        self.work_to_start() * 3 / 2 + steps / 800
    }

    /// For Helm to start and to load the chart.
    pub(super) fn work_to_start(&self) -> Work {
        let bytes: usize = self.model.charts.files.values().map(Vec::len).sum();
        60 + bytes / 20_000
    }
}

/// Helm is asked, since it has many ways to take them.
fn given_values(flags: &[OsString], helm: &Helm) -> Result<Value, ExploreError> {
    if flags.is_empty() {
        return Ok(Map::new().into());
    }
    let chart = helm.path("given");
    write(
        &chart.join(CHART_FILE),
        "{apiVersion: v2, name: given, version: 1.0.0}",
    )?;
    write(
        &chart.join("templates/values.yaml"),
        "#values {{ toJson .Values }}",
    )?;
    let ran = helm.run(
        &[&["template".into(), chart.into()], flags].concat(),
        60,
        20,
    )?;
    let line = match &ran {
        Ran::Printed(text) => text.lines().find_map(|it| it.strip_prefix("#values ")),
        // The render of the chart itself says what is wrong with them.
        _ => None,
    };
    Ok(serde_json::from_str::<Map<_, _>>(line.unwrap_or_default())
        .unwrap_or_default()
        .into())
}
