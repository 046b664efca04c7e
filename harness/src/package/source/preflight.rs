//! What can be known to be wrong with a package before any cluster starts.

use std::path::Path;

use serde_json::Value;

use crate::manifest;
use crate::scenario::{Chart, Location, Package, Source};
use crate::tools::sha256_file;

/// A path that does not exist yet is skipped, since a step may create it. So is a source at a `ref`.
pub fn preflight(package: &Package) -> Result<(), String> {
    let own = match &package.source {
        _ if package.git_ref.is_some() => Vec::new(),
        Source::Chart(Chart::Local(path)) => vec![Location::Path(path.clone())],
        Source::Manifests(locations) => locations.clone(),
        _ => Vec::new(),
    };
    let mut manifests = Vec::from_iter(package.hook_files.values().flatten());
    manifests.extend(own.iter().filter_map(|location| match location {
        Location::Path(path) if !package.source.is_chart() => Some(path),
        _ => None,
    }));
    for path in manifests.into_iter().filter(|path| path.exists()) {
        manifest::read(path).map_err(|error| error.to_string())?;
    }
    for path in package.values_files.iter().filter(|path| path.exists()) {
        check_values(path).map_err(|why| format!("the values file {}: {why}", path.display()))?;
    }
    match &own[..] {
        [Location::Path(path)] if path.is_file() && package.sha256.is_some() => {
            let unreadable = |error| format!("cannot read {}: {error}", path.display());
            check_pin(package, &sha256_file(path).map_err(unreadable)?)
        }
        _ => Ok(()),
    }
}

fn check_values(path: &Path) -> Result<(), String> {
    let bytes = std::fs::read(path).map_err(|error| error.to_string())?;
    match crate::yaml::one_value(&bytes)? {
        Value::Object(_) | Value::Null => Ok(()),
        _ => Err("Helm takes a map of values, and this is none".into()),
    }
}

pub fn check_pin(package: &Package, digest: &str) -> Result<(), String> {
    match &package.sha256 {
        Some(pinned) if pinned != digest => Err(format!(
            "its SHA-256 is {digest}, but `sha256` pins {pinned}. If the change is meant, update the pin."
        )),
        _ => Ok(()),
    }
}
