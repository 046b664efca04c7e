//! Builds a kustomization with other images. An overlay sets them, so the user's files stay as they are.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use serde::Deserialize;
use serde_json::json;

use super::kustomize::kustomize;
use crate::kube::image_fields;
use crate::manifest::{self, Document};
use crate::package::files::failed;
use crate::package::{Fetcher, Files, PackageError, Result};
use crate::process::Commands;
use crate::scenario::{ImageOverride, Location};
use crate::wording::listed;
use crate::yaml;

pub const KUSTOMIZATIONS: [&str; 3] = ["kustomization.yaml", "kustomization.yml", "Kustomization"];

#[derive(Default, Deserialize)]
#[serde(default)]
struct Kustomization {
    resources: Vec<String>,
    bases: Vec<String>,
    components: Vec<String>,
    images: Vec<Renaming>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Renaming {
    name: String,
    new_name: Option<String>,
}

pub async fn build(
    base: &Location,
    images: &[ImageOverride],
    key: &str,
    fetcher: &Fetcher<'_>,
    commands: &Commands<'_>,
) -> Result<Vec<Document>> {
    let location = match images {
        [] => base.clone(),
        _ => Location::Path(write_overlay(base, images, key, fetcher.files)?),
    };
    let documents = manifest::read(&kustomize(&location, key, fetcher, commands).await?)?;
    // Kustomize ignores a name that matches nothing, and the walk would test the wrong image.
    let mut found = BTreeSet::new();
    let has_images = |it: &&Document| !images.is_empty() && !it.is_crd();
    for document in documents.iter().filter(has_images) {
        let value = document.value().unwrap_or_default();
        found.extend(image_fields(&value).into_iter().map(str::to_owned));
    }
    let is_unused = |it: &&ImageOverride| !found.iter().any(|image| it.is_applied_in(image));
    match images.iter().find(is_unused) {
        None => Ok(documents),
        Some(unused) => Err(PackageError::Failed(format!(
            "The package {key} has no image named {}. It runs {}; under `images`, name one of those without its tag.",
            unused.name,
            listed(&found, 8)
        ))),
    }
}

fn write_overlay(
    base: &Location,
    images: &[ImageOverride],
    key: &str,
    files: &Files,
) -> Result<PathBuf> {
    let folder = files.folder(&format!("{key}-images"))?;
    let real = |path: &Path| path.canonicalize().map_err(failed("find", path));
    let mut images = images.to_vec();
    let resource = match base {
        Location::Url(url) => PathBuf::from(url),
        Location::Path(path) => {
            let path = real(path)?;
            add_later_names(&path, &mut images, &mut BTreeSet::new());
            // Kustomize refuses an absolute path.
            let to_the_root = PathBuf::from_iter(real(&folder)?.ancestors().skip(1).map(|_| ".."));
            to_the_root.join(PathBuf::from_iter(path.components().skip(1)))
        }
    };
    let overlay = json!({"resources": [resource.to_string_lossy()], "images": images});
    let file = folder.join(KUSTOMIZATIONS[0]);
    std::fs::write(&file, yaml::to_json(&overlay)).map_err(failed("write", &file))?;
    Ok(folder)
}

/// `make deploy` leaves `controller` renamed in a base, and an overlay sees only the new name.
fn add_later_names(folder: &Path, images: &mut Vec<ImageOverride>, seen: &mut BTreeSet<PathBuf>) {
    let is_new = folder.canonicalize().is_ok_and(|real| seen.insert(real));
    let Some(own) = read(folder).filter(|_| is_new) else {
        return;
    };
    for inner in [own.resources, own.bases, own.components].concat() {
        add_later_names(&folder.join(inner), images, seen);
    }
    for Renaming { name, new_name } in own.images {
        let wanted = images.iter().find(|it| it.name == name);
        if let Some((later, wanted)) = new_name.zip(wanted) {
            images.push(ImageOverride::new(&later, &wanted.replacement()));
        }
    }
}

/// `None` for a file, a URL, and what kustomize itself will refuse.
fn read(folder: &Path) -> Option<Kustomization> {
    let bytes = KUSTOMIZATIONS
        .iter()
        .find_map(|name| std::fs::read(folder.join(name)).ok())?;
    let tree = yaml::parse_tree(&yaml::decode(&bytes).ok()?).ok()?;
    serde_json::from_value(tree.json().ok()?).ok()
}
