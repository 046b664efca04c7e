//! What the command line gave a walk that its name does not tell.

use std::path::PathBuf;

use sha2::{Digest, Sha256};

use crate::paths::relative;
use crate::scenario::{Chart, Location, Package, Plan, Source};

pub(super) fn of(plan: &Plan) -> Vec<String> {
    match plan.file {
        Some(_) => plan.overridden_vars().map(var).collect(),
        None => plan.scenario.packages.values().flat_map(package).collect(),
    }
}

/// A var may be a secret that nothing else records. Two bytes of a hash tell values apart, and reveal none.
fn var((name, value): (&str, serde_json::Value)) -> String {
    let hash = Sha256::digest(value.to_string());
    format!("{name} #{}", hex::encode(&hash[..2]))
}

/// Paths start at the working folder, so that they are the same in every checkout.
fn package(package: &Package) -> Vec<String> {
    let here = std::env::current_dir().unwrap_or_default();
    let path = |path: &PathBuf| relative(&here, path).display().to_string();
    let location = |location: &Location| match location {
        Location::Path(it) => path(it),
        Location::Url(url) => url.clone(),
    };
    let mut given = match &package.source {
        Source::Chart(Chart::Local(it)) => vec![path(it)],
        Source::Chart(Chart::Remote(it)) => {
            let parts = it.repo.iter().chain([&it.reference]).chain(&it.version);
            parts.cloned().collect()
        }
        Source::Kustomize(only) => vec![location(only)],
        Source::Manifests(all) => all.iter().map(location).collect(),
        Source::Render(_) => Vec::new(),
    };
    given.extend(package.git_ref.clone());
    given.extend(package.values_files.iter().map(path));
    given.extend(package.set.iter().cloned());
    given
}
