//! The first scenario, which `kindwalk init` writes.

use std::path::Path;

use crate::paths::relative;
use crate::scenario::{Chart, Location, Package, Scenario, Source};

const CLUSTER_HINT: &str = "\
# cluster:
#   images: [example/operator:dev]   # loaded into the nodes from Docker or Podman";

/// For a file in `folder`, which is absolute.
pub fn text(name: &str, source: Source, folder: &Path) -> Result<String, String> {
    let mut package = Package::new(relative_to(folder, source));
    package.release = Some(name.into());
    // A chart's objects follow its namespace. Plain manifests name their own.
    if package.source.is_chart() {
        package.namespace = name.into();
    }
    // Its `leftovers` allow what Helm and Kubernetes leave on purpose, such as a StatefulSet's claims.
    let steps = include_str!("steps.yaml.in").replace("@NAMESPACE@", &package.namespace);
    let scenario = Scenario {
        title: format!("Install {name}, apply it again, and delete it"),
        packages: [("current".into(), package)].into(),
        ..Scenario::default()
    };
    let with_hint = format!("\n{CLUSTER_HINT}\npackages:\n");
    Ok(scenario.to_yaml()?.replace("\npackages:\n", &with_hint) + &steps)
}

fn relative_to(folder: &Path, source: Source) -> Source {
    let location = |location| match location {
        Location::Path(path) => Location::Path(relative(folder, &path)),
        url => url,
    };
    match source {
        Source::Chart(Chart::Local(path)) => Source::Chart(Chart::Local(relative(folder, &path))),
        Source::Kustomize(only) => Source::Kustomize(location(only)),
        Source::Manifests(all) => Source::Manifests(all.into_iter().map(location).collect()),
        other => other,
    }
}
