//! The images that a chart will probably name, read before there is a cluster to render it for.

use std::collections::BTreeSet;

use super::StepValues;
use super::fetch::{Fetched, Fetcher};
use super::render::chart_input;
use super::rendered::collect_images;
use crate::manifest;
use crate::process::Cmd;
use crate::scenario::Package;

/// `None` for a package that is no chart, or does not render by itself.
pub(super) async fn of(
    key: &str,
    package: &Package,
    fetched: &Fetched,
    Fetcher { runner, files, .. }: &Fetcher<'_>,
) -> Option<BTreeSet<String>> {
    let chart = chart_input(key, package, fetched, &StepValues::default(), files).ok()??;
    let file = files.path(&format!("{key}-images.yaml"));
    let template = Cmd::new("helm")
        .arg("template")
        .args(chart.arguments(files));
    let template = template.dir(&files.working_dir).stdout_to(&file);
    runner.query(&template).await.ok()?.success().ok()?;
    let mut images = BTreeSet::new();
    for document in manifest::read(&file).ok()?.iter().filter(|it| !it.is_crd()) {
        collect_images(&document.value().ok()?, &mut images);
    }
    Some(images)
}
