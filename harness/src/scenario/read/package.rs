//! One entry of `packages`.

use std::collections::BTreeMap;
use std::path::PathBuf;

use serde_json::Value;

use super::Context;
use super::fields::{Fields, argument, namespace, not_empty, shell, unless_empty, word};
use super::paths::scheme;
use crate::model::{HookPhase, Via};
use crate::scenario::error::Result;
use crate::scenario::names::is_release;
use crate::scenario::node::Node;
use crate::scenario::{Chart, Location, Package, Source, Values, keys};

pub fn read(key: &Node, node: &Node, context: &Context) -> Result<Package> {
    let what = format!("the package `{}`", key.text()?);
    let fields = Fields::new(node, &what, keys::PACKAGE)?;
    let kind = fields.exactly_one("source", &["chart", "manifests", "kustomize", "render"])?;
    let repo = fields.or_default("repo", |node| unless_empty(node, repo))?;
    let version = fields.or_default("version", version)?;
    let values = fields.or_default("values", values)?;
    let values_files =
        fields.or_default("valuesFiles", |node| node.each(|file| context.file(file)))?;
    let via = fields.read("via", |node| word(node, "route"))?;
    let is_chart = kind == "chart";
    let chart_only = [
        ("repo", repo.is_some()),
        ("version", version.is_some()),
        ("values", !values.is_empty()),
        ("valuesFiles", !values_files.is_empty()),
    ];
    if let Some((name, _)) = chart_only.iter().find(|(_, given)| *given && !is_chart) {
        fields.refuse(
            name,
            &format!("is only for a chart, and this package has `{kind}`"),
        )?;
    }
    if via == Some(Via::Helm) && !is_chart {
        let message = format!("`via: helm` is only for a chart, and this package has `{kind}`");
        return Err(fields.error_at("via", message));
    }
    let source = fields.require(kind, |node| match kind {
        "chart" => chart(node, repo, version, context).map(Source::Chart),
        "manifests" => {
            not_empty(node, node.each(|item| context.location(item))?).map(Source::Manifests)
        }
        "kustomize" => kustomization(node, context).map(Source::Kustomize),
        _ => shell(node).map(Source::Render),
    })?;
    Ok(Package {
        source,
        sha256: fields.or_default("sha256", |node| unless_empty(node, sha256))?,
        release: fields.or_default("release", |node| unless_empty(node, release))?,
        namespace: fields
            .read("namespace", namespace)?
            .unwrap_or_else(|| "default".into()),
        values,
        values_files,
        hook_files: fields.or_default("hookFiles", |node| hook_files(node, context))?,
        via: via.unwrap_or(if is_chart { Via::Helm } else { Via::Kubectl }),
    })
}

pub fn values(node: &Node) -> Result<Values> {
    match node.json()? {
        Value::Object(values) => Ok(values),
        Value::Null => Ok(Values::new()),
        _ => Err(node.expected("a map")),
    }
}

fn chart(
    node: &Node,
    repo: Option<String>,
    version: Option<String>,
    context: &Context,
) -> Result<Chart> {
    let reference = argument(node)?;
    match (scheme(&reference), &repo) {
        (None, None) => return local_chart(node, context).map(Chart::Local),
        (None, Some(_)) if reference.starts_with(['.', '/']) => {
            return Err(node.error(format!("`{reference}` is a path, so `repo` must be empty")));
        }
        (Some(_), Some(_)) => {
            return Err(node.error(format!(
                "`{reference}` is a whole address, so `repo` must be empty"
            )));
        }
        (None | Some("oci" | "http" | "https"), _) => {}
        (Some(_), None) => return Err(node.expected("a path, or an oci, http or https URL")),
    }
    Ok(Chart::Remote {
        reference,
        repo,
        version,
    })
}

fn local_chart(node: &Node, context: &Context) -> Result<PathBuf> {
    let path = context.path(node).map_err(|mut error| {
        if !error.message.ends_with('?') {
            error.message += ", and a chart in a repository needs `repo`";
        }
        error
    })?;
    if context.check_paths && path.is_dir() && !path.join("Chart.yaml").exists() {
        return Err(node.error(format!("`{}` has no Chart.yaml", node.text()?)));
    }
    Ok(path)
}

fn kustomization(node: &Node, context: &Context) -> Result<Location> {
    let text = node.text()?;
    if scheme(text).is_some() || text.starts_with("git@") || text.starts_with("github.com/") {
        return Ok(Location::Url(text.into()));
    }
    context.path(node).map(Location::Path)
}

fn repo(node: &Node) -> Result<String> {
    match scheme(node.text()?) {
        Some("oci") => {
            Err(node.error("an OCI chart has no `repo`; write `chart: oci://HOST/PATH/NAME`"))
        }
        Some(_) => node.string(),
        None => Err(node.expected("the repository's URL")),
    }
}

fn version(node: &Node) -> Result<Option<String>> {
    node.version()?.map(|_| argument(node)).transpose()
}

fn sha256(node: &Node) -> Result<String> {
    let text = node.text()?;
    let digits = text.strip_prefix("sha256:").unwrap_or(text);
    if digits.len() == 64 && digits.chars().all(|c| c.is_ascii_hexdigit()) {
        Ok(digits.to_ascii_lowercase())
    } else {
        Err(node.expected("64 hexadecimal digits"))
    }
}

fn release(node: &Node) -> Result<String> {
    match node.text()? {
        name if is_release(name) => Ok(name.into()),
        name => Err(node.error(format!(
            "`{name}` cannot name a release; use up to 53 lower-case letters, digits, `-` and `.`"
        ))),
    }
}

fn hook_files(node: &Node, context: &Context) -> Result<BTreeMap<HookPhase, Vec<PathBuf>>> {
    let mut by_phase: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for (phase, files) in node.entries()? {
        let known = by_phase.entry(word(phase, "hook phase")?).or_default();
        known.extend(files.each(|file| context.path(file))?);
    }
    Ok(by_phase)
}
