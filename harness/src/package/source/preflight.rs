//! What can be known to be wrong with a package before any cluster starts.

use std::path::Path;

use serde_json::Value;

use crate::manifest;
use crate::scenario::{Chart, Location, Package, Source};
use crate::tools::sha256_file;

/// A path that does not exist yet is skipped, since a step may create it. So is a source at a `ref`.
pub fn preflight(package: &Package) -> Result<(), String> {
    let mut manifests = Vec::from_iter(package.hook_files.values().flatten());
    let source = Some(&package.source).filter(|_| package.git_ref.is_none());
    if let Some(Source::Manifests(locations)) = source {
        manifests.extend(locations.iter().filter_map(|location| match location {
            Location::Path(path) => Some(path),
            Location::Url(_) => None,
        }));
    }
    for path in manifests.into_iter().filter(|path| path.exists()) {
        manifest::read(path).map_err(|error| error.to_string())?;
    }
    for path in package.values_files.iter().filter(|path| path.exists()) {
        check_values(path).map_err(|why| format!("the values file {}: {why}", path.display()))?;
    }
    let Some(path) = source
        .and_then(single_file)
        .filter(|_| package.sha256.is_some())
    else {
        return Ok(());
    };
    let unreadable = |error| format!("cannot read {}: {error}", path.display());
    check_pin(package, &sha256_file(path).map_err(unreadable)?)
}

fn check_values(path: &Path) -> Result<(), String> {
    let bytes = std::fs::read(path).map_err(|error| error.to_string())?;
    match crate::yaml::one_value(&bytes)? {
        Value::Object(_) | Value::Null => Ok(()),
        _ => Err("Helm takes a map of values, and this is none".into()),
    }
}

fn single_file(source: &Source) -> Option<&Path> {
    let path = match source {
        Source::Chart(Chart::Local(path)) => path,
        Source::Manifests(locations) => match &locations[..] {
            [Location::Path(path)] => path,
            _ => return None,
        },
        _ => return None,
    };
    path.is_file().then_some(path)
}

pub fn check_pin(package: &Package, digest: &str) -> Result<(), String> {
    match &package.sha256 {
        Some(pinned) if pinned != digest => Err(format!(
            "its SHA-256 is {digest}, but `sha256` pins {pinned}. If the change is meant, update the pin."
        )),
        _ => Ok(()),
    }
}
