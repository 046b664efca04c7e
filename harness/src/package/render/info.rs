//! What the record says of a package.

use std::path::{Path, PathBuf};

use super::rendered::Rendered;
use super::values::render_flags;
use crate::kube::{PlannedHook, Snapshot};
use crate::record::{HookInfo, PackageInfo, ValuesInfo};
use crate::scenario::{Chart, Location, Package, Source};
use crate::wording::listed;

/// Paths are given from `folder`, the scenario's.
pub fn describe(
    package: &Package,
    rendered: &Rendered,
    sha256: String,
    folder: &Path,
    now: &Snapshot,
) -> PackageInfo {
    let path = |path: &Path| {
        let relative = path.strip_prefix(folder).unwrap_or(path);
        relative.display().to_string()
    };
    let place = |location: &Location| match location {
        Location::Path(local) => path(local),
        Location::Url(url) => url.clone(),
    };
    let mut source = match &package.source {
        Source::Chart(Chart::Local(local)) => format!("chart {}", path(local)),
        Source::Chart(Chart::Remote(chart)) => match &chart.repo {
            Some(repo) => format!("chart {} from {repo}", chart.reference),
            None => format!("chart {}", chart.reference),
        },
        Source::Manifests(locations) => {
            format!("manifests {}", listed(locations.iter().map(place), 5))
        }
        Source::Kustomize(location) => format!("kustomization {}", place(location)),
        Source::Render(_) => "the output of a command".to_owned(),
    };
    source.extend(package.git_ref.iter().map(|it| format!(" at {it}")));
    let declared = rendered.declared(now);
    let info = |PlannedHook { phase, id }| HookInfo { phase, id };
    PackageInfo {
        key: declared.package,
        source,
        version: rendered.version.clone(),
        sha256,
        via: rendered.via,
        release: declared.installation.release,
        namespace: declared.installation.namespace,
        crds: rendered.contents.crds.len(),
        objects: declared.objects.len(),
        hooks: declared.hooks.into_iter().map(info).collect(),
        values: describe_values(package),
    }
}

fn describe_values(package: &Package) -> Option<ValuesInfo> {
    let Source::Chart(chart) = &package.source else {
        return None;
    };
    let name = |file: &PathBuf| {
        let in_chart = match chart {
            Chart::Local(folder) => file.strip_prefix(folder).ok(),
            Chart::Remote(_) => None,
        };
        let short = in_chart.or(file.file_name().map(Path::new));
        short.unwrap_or(file).display().to_string()
    };
    Some(ValuesInfo {
        files: package.values_files.iter().map(name).collect(),
        has_overrides: !(package.values.is_empty()
            && package.set.is_empty()
            && render_flags(&package.helm_args).is_empty()),
    })
}
