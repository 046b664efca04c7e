//! What Flux's Kustomizations do to the objects under their path.

use std::collections::BTreeSet;
use std::path::PathBuf;

use regex::{Captures, regex};
use serde_json::Value;

use super::patches;
use crate::kube::{items, text};
use crate::platform::manifests::{Manifest, nearest};
use crate::platform::release::Name;
use crate::platform::repository::Repository;
use crate::platform::values::each_text;
use crate::scenario::Values;
use crate::yaml;

/// A Kustomization may be patched by the one that applies it, and that one by another.
const MAX_NESTING: usize = 3;

pub struct Kustomizations<'a> {
    /// The objects of the whole repository.
    all: &'a [Manifest],
    /// Each with the folder that it applies, the outermost first.
    with_paths: Vec<(PathBuf, &'a Manifest)>,
}

/// What keeps a manifest from being as Flux would apply it.
#[derive(Default)]
pub struct Unresolved {
    pub variables: BTreeSet<String>,
    /// Each completes "kindwalk does not follow", and has the patch that it is about.
    pub patches: Vec<(String, Value)>,
}

impl<'a> Kustomizations<'a> {
    pub fn among(all: &'a [Manifest], repository: &Repository) -> Self {
        let own = all
            .iter()
            .filter(|it| it.is("kustomize.toolkit.fluxcd.io", "Kustomization"));
        let mut with_paths = Vec::from_iter(
            own.filter_map(|it| Some((repository.path(text(&it.body["spec"]["path"]))?, it))),
        );
        with_paths.sort_by(|a, b| a.0.cmp(&b.0));
        Self { all, with_paths }
    }

    /// The manifest as Flux would apply it. Its body is null if a patch deletes it.
    pub fn apply(&self, manifest: &Manifest, unresolved: &mut Unresolved) -> Manifest {
        let (mut applied, covering) = self.patched(manifest, MAX_NESTING, unresolved);
        let namespace = covering
            .last()
            .and_then(|it| it.body["spec"]["targetNamespace"].as_str());
        if let Some(namespace) = namespace.filter(|_| !applied.body.is_null()) {
            applied.body["metadata"]["namespace"] = namespace.into();
        }
        let metadata = &applied.body["metadata"];
        let is_exempt = ["labels", "annotations"]
            .iter()
            .any(|it| metadata[it]["kustomize.toolkit.fluxcd.io/substitute"] == "disabled");
        if let Some(variables) = self.variables(&covering).filter(|_| !is_exempt) {
            each_text(&mut applied.body, &mut |it| {
                substitute(it, &variables, &mut unresolved.variables)
            });
        }
        applied
    }

    /// Also returns the Kustomizations whose path has it, each as it is patched itself.
    fn patched(
        &self,
        manifest: &Manifest,
        depth: usize,
        unresolved: &mut Unresolved,
    ) -> (Manifest, Vec<Manifest>) {
        let (mut patched, mut covering, mut patched_from) =
            (manifest.clone(), Vec::new(), BTreeSet::new());
        let has_it = |(path, it): &&(PathBuf, &Manifest)| {
            depth > 0 && manifest.place.starts_with(path) && !std::ptr::eq(*it, manifest)
        };
        for (path, kustomization) in self.with_paths.iter().filter(has_it) {
            let (kustomization, _) = self.patched(kustomization, depth - 1, unresolved);
            let is_second = patched_from.contains(path);
            for entry in items(&kustomization.body["spec"]["patches"]) {
                let mut tried = patched.clone();
                let why = match patches::apply(entry, &mut tried) {
                    Ok(false) => continue,
                    // Two clusters apply one folder, each in its own way.
                    Ok(true) if is_second && tried.body != patched.body => {
                        "another one patches the same path".into()
                    }
                    Ok(true) => {
                        (patched, _) = (tried, patched_from.insert(path));
                        continue;
                    }
                    Err(why) => why,
                };
                let what = format!(
                    "a patch of the Kustomization {}, since {why}",
                    kustomization.name()
                );
                if !unresolved.patches.iter().any(|(known, _)| *known == what) {
                    unresolved.patches.push((what, entry.clone()));
                }
            }
            covering.push(kustomization);
        }
        (patched, covering)
    }

    /// `None` unless one of them substitutes variables.
    fn variables(&self, covering: &[Manifest]) -> Option<Values> {
        let mut variables = None::<Values>;
        for kustomization in covering
            .iter()
            .filter(|it| it.body["spec"]["postBuild"].is_object())
        {
            let (post_build, known) = (
                &kustomization.body["spec"]["postBuild"],
                variables.get_or_insert_default(),
            );
            for source in items(&post_build["substituteFrom"])
                .iter()
                .filter(|it| it["kind"] == "ConfigMap")
            {
                let name = Name {
                    name: text(&source["name"]).into(),
                    ..kustomization.name()
                };
                let found = self
                    .all
                    .iter()
                    .filter(|it| it.is("", "ConfigMap") && it.is_named(&name));
                let data =
                    nearest(found, &kustomization.place).and_then(|it| it.body["data"].as_object());
                known.extend(data.cloned().unwrap_or_default());
            }
            known.extend(
                post_build["substitute"]
                    .as_object()
                    .cloned()
                    .unwrap_or_default(),
            );
        }
        variables
    }
}

fn substitute(value: &mut Value, variables: &Values, unknown: &mut BTreeSet<String>) {
    let variable = regex!(r"(\$?)\$\{(\w+)(?::?[=-]([^}]*))?\}");
    let replacement = |it: &Captures| match (&it[1], variables.get(&it[2]), it.get(3)) {
        ("$", ..) => it[0][1..].to_owned(),
        (_, Some(known), _) => known.as_str().map_or(known.to_string(), str::to_owned),
        (.., Some(default)) => default.as_str().to_owned(),
        _ => {
            unknown.insert(it[2].to_owned());
            it[0].to_owned()
        }
    };
    let new = variable.replace_all(text(value), replacement).into_owned();
    // Flux substitutes in YAML text, so a number comes out as one.
    if new != text(value) {
        let scalar = yaml::one_value(new.as_bytes()).ok();
        *value = scalar
            .filter(|it| it.is_number() || it.is_boolean())
            .unwrap_or(new.into());
    }
}
