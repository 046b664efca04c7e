//! Finds the template that made the object of a finding.

use std::path::{Path, PathBuf};

use crate::kube::{Id, Snapshot};
use crate::manifest::Document;
use crate::manifest::chart::{CHART_FILE, Dependency};
use crate::package::Rendered;
use crate::record::Place;
use crate::scenario::{Chart, Package, Scenario, Source};

/// Finds places in the working tree, where a fix would go.
pub struct Locator<'a> {
    /// Each render, with the folder that has its release's chart now.
    renders: Vec<(&'a Rendered, &'a Path)>,
    now: &'a Snapshot,
}

impl<'a> Locator<'a> {
    /// `renders` are the most recently used first.
    pub fn new(mut renders: Vec<&'a Rendered>, scenario: &'a Scenario, now: &'a Snapshot) -> Self {
        renders.sort_by_key(|it| it.is_previous);
        let folder = |rendered: &&Rendered| working_folder(scenario.packages.get(&rendered.key)?);
        // Through the release, since an object that an upgrade deleted is only in the old render.
        let with_folder = |own: &&'a Rendered| {
            let mut same = renders
                .iter()
                .filter(|it| it.installation == own.installation);
            Some((*own, same.find_map(folder)?))
        };
        let renders = renders.iter().filter_map(with_folder).collect();
        Self { renders, now }
    }

    /// In the template that made the object if that still exists, or else in Chart.yaml.
    pub fn of_object(&self, id: &Id) -> Option<Place> {
        self.renders.iter().find_map(|(rendered, chart)| {
            let contents = &rendered.contents;
            let mut named = contents.documents.iter().filter(|it| it.name == id.name());
            let document = named.find(|it| contents.id_of(it, self.now) == *id)?;
            in_template(chart, document).or_else(|| Some(place(chart.join(CHART_FILE), 1)))
        })
    }

    /// In Chart.yaml, if only one chart is under test.
    pub fn of_chart(&self) -> Option<Place> {
        let mut tested = self.renders.iter().filter(|(it, _)| !it.is_prerequisite);
        let (_, first) = tested.next()?;
        let is_only = tested.all(|(_, chart)| chart == first);
        is_only.then(|| place(first.join(CHART_FILE), 1))
    }
}

/// A line of the package's file that Helm calls `name`, or with no name the top of its Chart.yaml.
pub fn in_package(package: &Package, at: Option<(&str, usize)>) -> Option<Place> {
    let chart = working_folder(package)?;
    let Some((name, line)) = at else {
        return Some(place(chart.join(CHART_FILE), 1));
    };
    Some(place(in_chart(chart, name.split_once('/')?.1)?, line))
}

/// The chart's folder, if a fix would go there.
fn working_folder(package: &Package) -> Option<&Path> {
    let Source::Chart(Chart::Local(path)) = &package.source else {
        return None;
    };
    (!package.is_previous && package.git_ref.is_none() && path.is_dir()).then_some(&**path)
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
    let file = file.strip_prefix(here).unwrap_or(&file);
    let file = file.display().to_string();
    Place { file, line }
}
