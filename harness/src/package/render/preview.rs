//! The packages' documents, read before there is a cluster to render them for.

use std::collections::HashSet;

use super::input::RenderInput;
use super::values::{ChartInput, StepValues};
use crate::kube::Images;
use crate::manifest::{self, Document};
use crate::package::Fetcher;
use crate::package::helm::chart_files::calls_lookup;
use crate::package::source::store::FetchedPackages;
use crate::process::Cmd;
use crate::scenario::{Action, Scenario, Source};

/// Of the packages that the steps before any script will need. A script may build or push an image.
#[derive(Default)]
pub struct Preview {
    packages: Vec<Vec<Document>>,
    /// Some package may install more than its documents here show.
    is_partial: bool,
}

impl Preview {
    pub async fn of(scenario: &Scenario, fetched: &FetchedPackages, fetcher: &Fetcher<'_>) -> Self {
        let actions = scenario.all_steps().filter_map(|it| it.action.as_ref());
        let early = Vec::from_iter(actions.take_while(|it| !matches!(it, Action::Run(_))));
        let with_tests = early.iter().any(|it| matches!(it, Action::Test(_)));
        let (values, mut all) = (&StepValues::default(), Self::default());
        for (key, package) in &scenario.packages {
            let mut sets = early.iter().filter_map(|it| it.package_set());
            let is_used = sets.any(|(_, set)| set.may_include(key));
            if let Some(fetched) = fetched.get(key).filter(|_| is_used) {
                let input = RenderInput {
                    key,
                    package,
                    fetched,
                    values,
                };
                let chart = input.chart(fetcher.files).ok().flatten();
                let documents = match (&package.source, &chart) {
                    (Source::Manifests(_), _) => manifest::read_all(&fetched.paths).ok(),
                    (_, Some(chart)) => render(chart, with_tests, fetcher).await,
                    // Nothing else can be read so early.
                    _ => None,
                };
                all.is_partial |= documents.is_none()
                    || !package.via.rules().takes_helm_args
                    || chart.is_none_or(|it| calls_lookup(&it).unwrap_or(true));
                all.packages.extend(documents);
            }
        }
        all
    }

    pub fn images(&self) -> Images {
        let documents = self.packages.iter().flatten().filter(|it| !it.is_crd());
        Images::of(&Vec::from_iter(
            documents.filter_map(Document::without_namespace),
        ))
    }

    /// Whether two packages render alike.
    pub fn has_twins(&self) -> bool {
        let texts = HashSet::<_>::from_iter(self.packages.iter().map(manifest::join));
        texts.len() < self.packages.len() && !self.packages.iter().flatten().any(Document::is_crd)
    }

    pub fn is_stateless(&self) -> bool {
        let is_known = !self.is_partial && !self.packages.is_empty();
        is_known && self.packages.iter().all(|it| manifest::is_stateless(it))
    }
}

/// No cluster can be described yet, so Helm assumes one. `None` if the chart does not render by itself.
async fn render(
    chart: &ChartInput,
    with_tests: bool,
    Fetcher { runner, files, .. }: &Fetcher<'_>,
) -> Option<Vec<Document>> {
    let file = files.path(&format!("{}-images.yaml", chart.key));
    let template = Cmd::new("helm")
        .arg("template")
        .args(chart.arguments(files))
        .arg_if(!with_tests, "--skip-tests");
    let template = template.dir(&files.working_dir).stdout_to(&file);
    runner.query(&template).await.ok()?.success().ok()?;
    manifest::read(&file).ok()
}
