//! A HelmRelease as a release.

use std::cell::RefCell;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use serde::Deserialize;
use serde_json::Value;
use sha2::{Digest, Sha256};

use super::kustomizations::{Kustomizations, Unresolved};
use super::sources::{ChartSpec, Find, Reference, of_oci_repository};
use crate::platform::manifests::{Manifest, nearest};
use crate::platform::release::Release;
use crate::platform::repository::Repository;
use crate::platform::values;
use crate::record::Via;
use crate::scenario::{Chart, FluxAction, HelmFlag, Package, PostRenderStrategy, Source, Values};
use crate::wording::listed;

const MAX_RELEASE_NAME: usize = 53;
const HASH_LENGTH: usize = 12;
/// Each with the value that makes a difference.
const UNFOLLOWED_SETTINGS: [(&str, bool); 3] = [
    ("/install/serverSideApply", false),
    ("/upgrade/preserveValues", true),
    ("/upgrade/force", true),
];

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Spec {
    chart: Option<ChartTemplate>,
    chart_ref: Option<Reference>,
    release_name: Option<String>,
    target_namespace: Option<String>,
    depends_on: Vec<Reference>,
    values: Values,
    values_from: Vec<ValuesReference>,
    install: FluxAction,
    upgrade: FluxAction,
    post_render_strategy: PostRenderStrategy,
    post_renderers: Vec<Value>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct ChartTemplate {
    spec: ChartSpec,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct ValuesReference {
    #[serde(flatten)]
    source: Reference,
    values_key: Option<String>,
    target_path: Option<String>,
    optional: bool,
}

/// `around` are the objects of the whole repository, for the sources that `own` lacks.
pub fn releases(own: &[Manifest], around: &[Manifest], repository: &Repository) -> Vec<Release> {
    let helm_releases = own
        .iter()
        .filter(|it| it.is("helm.toolkit.fluxcd.io", "HelmRelease"));
    let kustomizations = Kustomizations::among(around, repository);
    let release = |manifest: &Manifest| {
        let unresolved = RefCell::new(Unresolved::default());
        let manifest = kustomizations.apply(manifest, &mut unresolved.borrow_mut());
        let name = Some(manifest.name()).filter(|_| !manifest.body.is_null())?;
        let find = |wanted: &Reference| {
            let (kind, wanted) = (&wanted.kind, wanted.within(&name.namespace));
            // Beside the HelmRelease, the two get their namespace together.
            let is_beside =
                |it: &Manifest| it.place == manifest.place && it.name().name == wanted.name;
            let fits = |it: &&Manifest| {
                it.body["kind"] == **kind && (it.is_named(&wanted) || is_beside(it))
            };
            let found = nearest(own.iter().chain(around).filter(fits), &manifest.place);
            let found =
                found.ok_or_else(|| format!("the {kind} {wanted}, which is not in these files"))?;
            Ok(kustomizations.apply(found, &mut unresolved.borrow_mut()))
        };
        let mut release = Release {
            place: manifest.place.clone(),
            name: name.clone(),
            ..Release::default()
        };
        match read(&manifest, &find, repository, &mut release) {
            Ok(package) => release.package = Some(package),
            Err(what) => release.does_not_follow(what, &manifest.body["spec"]),
        }
        let Unresolved { variables, patches } = unresolved.take();
        for (what, patch) in patches {
            release.does_not_follow(what, &patch);
        }
        if !variables.is_empty() {
            release.does_not_follow(
                format!("the substitution of {}", listed(variables, 4)),
                &Value::Null,
            );
        }
        Some(release)
    };
    helm_releases.filter_map(release).collect()
}

fn read(
    manifest: &Manifest,
    find: Find,
    repository: &Repository,
    release: &mut Release,
) -> Result<Package, String> {
    let (spec, raw, name): (Spec, _, _) =
        (manifest.spec()?, &manifest.body["spec"], manifest.name());
    release.needs = spec
        .depends_on
        .iter()
        .map(|it| it.within(&name.namespace))
        .collect();
    release.runs_tests = raw["test"]["enable"] == true;
    let mut package = match (spec.chart, &spec.chart_ref) {
        (_, Some(it)) if it.kind == "OCIRepository" => of_oci_repository(&find(it)?.body["spec"]),
        (_, Some(it)) if it.kind == "HelmChart" => {
            of_chart(&find(it)?.spec()?, find, repository, release)?
        }
        (_, Some(it)) => return Err(format!("its source, the {} {}", it.kind, it.name)),
        (Some(chart), None) => of_chart(&chart.spec, find, repository, release)?,
        (None, None) => return Err("a HelmRelease with neither `chart` nor `chartRef`".into()),
    };
    for reference in &spec.values_from {
        add_values(reference, find, &mut package, release);
    }
    values::merge(&mut package.values, spec.values);
    if let Some(key) = values::key_where(&package.values, |it| it.starts_with("ENC[")) {
        release.does_not_follow(format!("its encrypted value {key}"), &Value::Null);
    }
    if !spec.post_renderers.is_empty() {
        release.does_not_follow("its `postRenderers`", &spec.post_renderers.into());
    }
    for (pointer, value) in UNFOLLOWED_SETTINGS {
        if raw.pointer(pointer).is_some_and(|it| it == value) {
            release.does_not_follow(
                format!("its `{}`", pointer[1..].replace('/', ".")),
                &value.into(),
            );
        }
    }
    if ["install", "upgrade"]
        .iter()
        .any(|it| raw[it]["disableSchemaValidation"] == true)
    {
        package.helm_args = HelmFlag::split("--skip-schema-validation");
    }
    let by_default = match &spec.target_namespace {
        Some(namespace) => format!("{namespace}-{}", name.name),
        None => name.name,
    };
    package.release = Some(shortened(spec.release_name.unwrap_or(by_default)));
    let namespace = spec.target_namespace.unwrap_or(name.namespace);
    if !namespace.is_empty() {
        package.namespace = namespace;
    }
    (package.via, package.flux.post_render_strategy) = (Via::Flux, spec.post_render_strategy);
    (package.flux.install, package.flux.upgrade) = (spec.install, spec.upgrade);
    Ok(package)
}

fn of_chart(
    chart: &ChartSpec,
    find: Find,
    repository: &Repository,
    release: &mut Release,
) -> Result<Package, String> {
    let mut package = chart.package(find, repository)?;
    let is_at_hand =
        matches!(package.source, Source::Chart(Chart::Local(_))) && package.git_ref.is_none();
    for name in chart.values_files.iter().filter(|it| *it != "values.yaml") {
        let file = repository.path(name).filter(|_| is_at_hand);
        if chart.ignore_missing_values_files && file.as_ref().is_some_and(|it| !it.exists()) {
            continue;
        }
        match file.map_or(Err("it is inside the chart's source".into()), |it| {
            values::read(&it)
        }) {
            Ok(more) => values::merge(&mut package.values, more),
            Err(why) => release
                .does_not_follow(format!("its values file {name}, since {why}"), &Value::Null),
        }
    }
    Ok(package)
}

fn add_values(
    reference: &ValuesReference,
    find: Find,
    package: &mut Package,
    release: &mut Release,
) {
    let (Reference { kind, name, .. }, key) = (
        &reference.source,
        reference.values_key.as_deref().unwrap_or("values.yaml"),
    );
    let body = match find(&reference.source) {
        Ok(found) => found.body,
        Err(_) if reference.optional => return,
        Err(what) => {
            return release.does_not_follow(format!("its values from {what}"), &Value::Null);
        }
    };
    let is_secret = kind == "Secret";
    let text = match (&body["stringData"][key], &body["data"][key]) {
        _ if body["sops"].is_object() => Err("it is encrypted".into()),
        (Value::String(text), _) => Ok(text.clone()),
        (_, Value::String(text)) if is_secret => (STANDARD.decode(text.replace('\n', "")).ok())
            .and_then(|it| String::from_utf8(it).ok())
            .ok_or(format!("its {key} is no text in base64")),
        (_, Value::String(text)) => Ok(text.clone()),
        (_, Value::Null) => Err(format!("it has no key {key}")),
        (_, scalar) => Ok(scalar.to_string()),
    };
    let added = text.and_then(|text| {
        let mut taken = Value::from(&*text);
        match &reference.target_path {
            Some(path) => package.set.push(format!("{path}={text}")),
            None => {
                let more = values::parse(text.as_bytes())?;
                taken = more.clone().into();
                values::merge(&mut package.values, more);
            }
        }
        if is_secret {
            values::each_text(&mut taken, &mut |it| {
                release.secrets.extend(it.as_str().map(str::to_owned))
            });
        }
        Ok(())
    });
    if let Err(why) = added {
        release.does_not_follow(
            format!("its values from the {kind} {name}, since {why}"),
            &body,
        );
    }
}

fn shortened(name: String) -> String {
    match name.len() > MAX_RELEASE_NAME {
        true => {
            let hash = hex::encode(Sha256::digest(&name));
            format!(
                "{name:.0$}-{hash:.HASH_LENGTH$}",
                MAX_RELEASE_NAME - HASH_LENGTH - 1
            )
        }
        false => name,
    }
}
