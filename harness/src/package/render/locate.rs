//! Finds the template that made the object of a finding.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::kube::{Id, Snapshot};
use crate::manifest::Document;
use crate::manifest::chart::{CHART_FILE, Dependency};
use crate::package::Rendered;
use crate::record::{Finding, Place};
use crate::scenario::{Chart, Scenario, Source};

/// `renders` are the most recently used first. The place is in the working tree, where a fix would go:
/// in the template if that still exists, or else in Chart.yaml. An object of the user's has no such place.
pub fn locate<'a>(
    finding: &Finding,
    is_about_the_user: bool,
    renders: impl Iterator<Item = &'a Arc<Rendered>>,
    scenario: &Scenario,
    now: &Snapshot,
) -> Option<Place> {
    let mut renders = Vec::from_iter(renders);
    renders.sort_by_key(|it| it.is_previous);
    let folder = |rendered: &Rendered| match scenario.packages.get(&rendered.key)? {
        package if package.is_previous || package.git_ref.is_some() => None,
        package => match &package.source {
            Source::Chart(Chart::Local(path)) if path.is_dir() => Some(path),
            _ => None,
        },
    };
    // Through the release, since an object that an upgrade deleted is only in the old render.
    let chart_of = |rendered: &Rendered| {
        let mut same = renders
            .iter()
            .filter(|it| it.installation == rendered.installation);
        same.find_map(|it| folder(it))
    };
    // A pod or a generated claim has no template, but the message names its workload.
    let words = finding.message.split_whitespace();
    let named = words.map(|word| Id::from(word.trim_matches(|c: char| !c.is_alphanumeric())));
    let made = finding
        .subjects
        .iter()
        .cloned()
        .chain(named)
        .find_map(|id| {
            renders.iter().find_map(|rendered| {
                let mut documents = rendered.contents.documents.iter();
                let document = documents
                    .find(|it| it.name == id.name() && rendered.contents.id_of(it, now) == id)?;
                Some((chart_of(rendered)?, document))
            })
        });
    if let Some((chart, document)) = made {
        return Some(
            in_template(chart, document).unwrap_or_else(|| place(chart.join(CHART_FILE), 1)),
        );
    }
    if is_about_the_user {
        return None;
    }
    let tested = renders.iter().filter(|it| !it.is_prerequisite);
    let mut charts = tested.filter_map(|it| chart_of(it));
    let first = charts.next()?;
    charts
        .all(|it| it == first)
        .then(|| place(first.join(CHART_FILE), 1))
}

fn in_template(chart: &Path, document: &Document) -> Option<Place> {
    let (_name, template) = document.template.as_ref()?.split_once('/')?;
    let file = in_chart(chart, template)?;
    let text = std::fs::read_to_string(&file).ok()?;
    let is_kind = |line: &str| {
        let kind = line.strip_prefix("kind:");
        kind.is_some_and(|it| it.trim().trim_matches(['"', '\'']) == document.kind)
    };
    let line = text.lines().position(is_kind).unwrap_or_default() + 1;
    Some(place(file, line))
}

/// Helm names a dependency's template as if it were under `charts/`.
fn in_chart(chart: &Path, template: &str) -> Option<PathBuf> {
    let file = chart.join(template);
    if file.is_file() {
        return Some(file);
    }
    let (name, rest) = template.strip_prefix("charts/")?.split_once('/')?;
    let dependencies = Dependency::declared_by(chart);
    let dependency = dependencies.iter().find(|it| it.name == name)?;
    in_chart(&dependency.folder(chart)?, rest)
}

/// From the working folder where possible, so that the report reads the same on any machine.
fn place(file: PathBuf, line: usize) -> Place {
    let file = file.canonicalize().unwrap_or(file);
    let here = std::env::current_dir().unwrap_or_default();
    let file = file
        .strip_prefix(here)
        .unwrap_or(&file)
        .display()
        .to_string();
    Place { file, line }
}
