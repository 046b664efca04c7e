//! What Flux's Kustomizations do to the objects under their path.

use std::collections::BTreeSet;

use regex::{Captures, regex};
use serde_json::Value;

use crate::kube::{items, text};
use crate::platform::manifests::{Manifest, nearest};
use crate::platform::release::Name;
use crate::platform::repository::Repository;
use crate::platform::values::each_text;
use crate::scenario::Values;
use crate::yaml;

pub struct Kustomizations<'a> {
    /// Those whose path has the place, the innermost first.
    covering: Vec<&'a Manifest>,
    /// `None` unless one of them substitutes variables.
    variables: Option<Values>,
}

impl<'a> Kustomizations<'a> {
    pub fn over(manifest: &Manifest, all: &'a [Manifest], repository: &Repository) -> Self {
        let path = |it: &Manifest| repository.path(text(&it.body["spec"]["path"]));
        let covering = all.iter().filter(|it| {
            it.is("kustomize.toolkit.fluxcd.io", "Kustomization")
                && path(it).is_some_and(|path| manifest.place.starts_with(path))
        });
        let mut covering = Vec::from_iter(covering);
        covering.sort_by_key(|it| std::cmp::Reverse(path(it)));
        let mut variables = None::<Values>;
        for kustomization in covering
            .iter()
            .rev()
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
                let found = all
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
        Self {
            covering,
            variables,
        }
    }

    /// The manifest as Flux would apply it, and the variables in it that have no value here.
    pub fn apply(&self, manifest: &Manifest) -> (Manifest, BTreeSet<String>) {
        let (mut applied, mut unknown) = (manifest.clone(), BTreeSet::new());
        let namespace = self
            .covering
            .first()
            .and_then(|it| it.body["spec"]["targetNamespace"].as_str());
        if let Some(namespace) = namespace {
            applied.body["metadata"]["namespace"] = namespace.into();
        }
        let metadata = &manifest.body["metadata"];
        let is_exempt = ["labels", "annotations"]
            .iter()
            .any(|it| metadata[it]["kustomize.toolkit.fluxcd.io/substitute"] == "disabled");
        let Some(variables) = self.variables.as_ref().filter(|_| !is_exempt) else {
            return (applied, unknown);
        };
        each_text(&mut applied.body, &mut |value| {
            let variable = regex!(r"(\$?)\$\{(\w+)(?::?[=-]([^}]*))?\}");
            let mut substitute = |it: &Captures| match (&it[1], variables.get(&it[2]), it.get(3)) {
                ("$", ..) => it[0][1..].to_owned(),
                (_, Some(known), _) => known.as_str().map_or(known.to_string(), str::to_owned),
                (.., Some(default)) => default.as_str().to_owned(),
                _ => {
                    unknown.insert(it[2].to_owned());
                    it[0].to_owned()
                }
            };
            let new = variable
                .replace_all(text(value), &mut substitute)
                .into_owned();
            // Flux substitutes in YAML text, so a number comes out as one.
            if new != text(value) {
                let scalar = yaml::one_value(new.as_bytes()).ok();
                *value = scalar
                    .filter(|it| it.is_number() || it.is_boolean())
                    .unwrap_or(new.into());
            }
        });
        (applied, unknown)
    }

    /// Those that may change a HelmRelease, each with the Kustomization that has it.
    pub fn patches(&self) -> impl Iterator<Item = (Name, &Value)> {
        self.covering.iter().filter_map(|it| {
            let patches = &it.body["spec"]["patches"];
            patches
                .to_string()
                .contains("HelmRelease")
                .then(|| (it.name(), patches))
        })
    }
}
