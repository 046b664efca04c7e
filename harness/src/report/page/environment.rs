//! What the walk ran on, and with which packages.

use std::collections::BTreeSet;

use crate::record::PackageInfo;
use crate::report::document::outline::*;
use crate::report::phrases::source;
use crate::report::text::{clock, date, spelled};
use crate::report::walk::Walk;
use crate::wording::{counted, listed};

pub fn section(walk: &Walk) -> Block {
    let mut rows = Vec::new();
    let mut add = |name: &str, value: Inline| rows.push(vec![text(name), value]);
    let (info, started) = (&walk.info, walk.started);
    if let Some(file) = &info.file {
        add("Scenario", text(file));
    }
    if !info.matrix.is_empty() {
        let values = info.matrix.iter().map(|(k, v)| format!("{k} = {v}"));
        add("Matrix", text(values.collect::<Vec<_>>().join(", ")));
    }
    add("Started", spans![date(started), " at ", clock(started)]);
    let runs_containers = walk.runs_containers();
    if let Some(provider) = walk.provider {
        let caveat = match walk.has_only_api_server() {
            true => Some(": a real API server, with no node"),
            false => (!runs_containers).then_some(": a real control plane with simulated nodes"),
        };
        let why = (walk.provider_reason.clone()).map(|why| spans![" (", why, ")"]);
        add("Provider", spans![text(provider), caveat, why]);
    }
    if let Some(cluster) = walk.clusters.first() {
        add("Kubernetes", text(&cluster.kubernetes));
        let simulated = if runs_containers { "" } else { "simulated " };
        let count = counted(cluster.nodes.len(), &format!("{simulated}node"));
        if !cluster.nodes.is_empty() {
            add("Nodes", spans![count, ": ", listed(&cluster.nodes, 4)]);
        }
        if let Some(image) = &cluster.node_image {
            add("Node image", text(image));
        }
    }
    let mut tools = format!("kindwalk {}", info.kindwalk);
    tools.extend(walk.tools.iter().map(|(name, v)| format!(", {name} {v}")));
    add("Tools", text(tools));
    if let Some(severity) = info.fail_on {
        let threshold = format!("an open finding of severity {severity} or above");
        add("Fails on", text(threshold));
    }
    for package in &walk.packages {
        let digest = format!("sha256:{}", package.sha256.trim_start_matches("sha256:"));
        let name = format!("Package {}", package.key);
        add(&name, spans![contents(package), " (", code(digest), ")"]);
    }
    for image in &walk.images {
        let (name, digest) = (text(&image.name), code(&image.digest));
        add("Image that ran", spans![name, " (", digest, ")"]);
    }
    table(&["What", "Value"], rows).section("environment", "Versions and setting")
}

fn contents(package: &PackageInfo) -> String {
    // One object can be a hook of several phases.
    let hooks: BTreeSet<_> = package.hooks.iter().map(|h| &h.id).collect();
    format!(
        "{}: {}, {} and {}, as release {} in namespace {}, through {}",
        source(package),
        spelled(package.crds, "CRD"),
        spelled(hooks.len(), "hook object"),
        spelled(package.objects, "other object"),
        package.release,
        package.namespace,
        package.via
    )
}
