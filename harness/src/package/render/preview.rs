//! The images that packages will probably name, read before there is a cluster to render them for.

use super::input::RenderInput;
use super::values::StepValues;
use crate::kube::{Id, Images, Object};
use crate::manifest::{self, Document};
use crate::package::Fetcher;
use crate::package::source::store::FetchedPackages;
use crate::process::Cmd;
use crate::scenario::{Action, Scenario, Source};

/// Those that the steps before any script will need. A script may build or push an image.
pub async fn likely_images(
    scenario: &Scenario,
    fetched: &FetchedPackages,
    fetcher: &Fetcher<'_>,
) -> Images {
    let actions = scenario.all_steps().filter_map(|it| it.action.as_ref());
    let early = Vec::from_iter(actions.take_while(|it| !matches!(it, Action::Run(_))));
    let with_tests = early.iter().any(|it| matches!(it, Action::Test(_)));
    let (values, mut all) = (&StepValues::default(), Vec::new());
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
            all.extend(documents(input, with_tests, fetcher).await);
        }
    }
    let object = |it: &Document| {
        let id = Id::new(&it.kind_key(), None, &it.name);
        Some(Object::from_manifest(id, it.value().ok()?))
    };
    let documents = all.iter().flatten().filter(|it| !it.is_crd());
    Images::of(&Vec::from_iter(documents.filter_map(object)))
}

/// Only charts and plain manifests can be read so early. No cluster can be described yet, so Helm
/// assumes one. `None` for a chart that does not render by itself.
async fn documents(
    input: RenderInput<'_>,
    with_tests: bool,
    Fetcher { runner, files, .. }: &Fetcher<'_>,
) -> Option<Vec<Document>> {
    if matches!(input.package.source, Source::Manifests(_)) {
        return manifest::read_all(&input.fetched.paths).ok();
    }
    let chart = input.chart(files).ok()??;
    let file = files.path(&format!("{}-images.yaml", input.key));
    let template = Cmd::new("helm")
        .arg("template")
        .args(chart.arguments(files))
        .arg_if(!with_tests, "--skip-tests");
    let template = template.dir(&files.working_dir).stdout_to(&file);
    runner.query(&template).await.ok()?.success().ok()?;
    manifest::read(&file).ok()
}
