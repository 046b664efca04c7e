//! The images that a package will probably name, read before there is a cluster to render it for.

use super::renderer::{chart_input, read_all};
use crate::kube::{Id, Kind, Object};
use crate::manifest::{self, Document};
use crate::package::StepValues;
use crate::package::source::fetch::{Fetched, Fetcher};
use crate::process::Cmd;
use crate::scenario::{Package, Source};

/// Only charts and plain manifests can be read so early. `None` for a chart that does not render by itself.
pub async fn manifests(
    key: &str,
    package: &Package,
    fetched: &Fetched,
    with_tests: bool,
    Fetcher { runner, files, .. }: &Fetcher<'_>,
) -> Option<Vec<Object>> {
    if matches!(package.source, Source::Manifests(_)) {
        return Some(objects(&read_all(&fetched.paths).ok()?));
    }
    let chart = chart_input(key, package, fetched, &StepValues::default(), files).ok()??;
    let file = files.path(&format!("{key}-images.yaml"));
    let template = Cmd::new("helm")
        .arg("template")
        .args(chart.arguments(files))
        .arg_if(!with_tests, "--skip-tests");
    let template = template.dir(&files.working_dir).stdout_to(&file);
    runner.query(&template).await.ok()?.success().ok()?;
    Some(objects(&manifest::read(&file).ok()?))
}

fn objects(documents: &[Document]) -> Vec<Object> {
    let object = |it: &Document| {
        let id = Id::new(&Kind::key_of(&it.group, &it.kind), None, &it.name);
        Some(Object::from_manifest(id, it.value().ok()?))
    };
    documents
        .iter()
        .filter(|it| !it.is_crd())
        .filter_map(object)
        .collect()
}
