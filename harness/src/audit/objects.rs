//! The sources of `--objects`.

use crate::manifest::{self, Document};
use crate::scenario::{Location, ObjectSource, Objects, Source};

/// What cannot be read before the walk may have anything.
pub fn any_document(source: &Source, is_wanted: fn(&Document) -> bool) -> bool {
    let Source::Manifests(locations) = source else {
        return true;
    };
    locations.iter().any(|it| match it {
        Location::Path(path) => manifest::read(path).is_ok_and(|all| all.iter().any(is_wanted)),
        Location::Url(_) => true,
    })
}

pub fn objects(source: &Source, namespace: Option<&str>) -> Result<Objects, String> {
    let from = match source {
        Source::Manifests(files) => ObjectSource::Files(files.clone()),
        Source::Kustomize(location) => ObjectSource::Kustomize(location.clone()),
        Source::Chart(_) | Source::Render(_) => {
            return Err("--objects takes manifests or a kustomization, not a chart".into());
        }
    };
    Ok(Objects::new(from, namespace.map(str::to_owned)))
}
