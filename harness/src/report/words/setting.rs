//! What the walk ran on, and where its time went.

use crate::model::{PackageInfo, Provider, Work, counted, listed};
use crate::report::text::{clock, date, spelled};
use crate::report::walk::Walk;

pub struct Fact {
    pub name: String,
    pub value: String,
    /// With its algorithm: `sha256:…`.
    pub digest: Option<String>,
}

/// `chart packages/demo, version 1.0.0`.
pub fn source(package: &PackageInfo) -> String {
    match &package.version {
        Some(version) if !package.source.contains(version) => {
            format!("{}, version {version}", package.source)
        }
        _ => package.source.clone(),
    }
}

pub fn setting(walk: &Walk) -> Vec<Fact> {
    let mut facts = Vec::new();
    let mut add = |name: &str, value: String, digest: Option<String>| {
        let name = name.to_owned();
        facts.push(Fact {
            name,
            value,
            digest,
        });
    };
    let info = &walk.info;
    if let Some(file) = &info.file {
        add("Scenario", file.clone(), None);
    }
    if !info.matrix.is_empty() {
        let values = info.matrix.iter().map(|(k, v)| format!("{k} = {v}"));
        add("Matrix", values.collect::<Vec<_>>().join(", "), None);
    }
    let started = format!("{} at {}", date(walk.started), clock(walk.started));
    add("Started", started, None);
    if let Some(provider) = walk.provider {
        let what = match provider {
            Provider::Kind => "kind",
            Provider::Local => "local: a real control plane with simulated nodes",
        };
        let why = walk.provider_reason.as_ref().map(|why| format!(" ({why})"));
        add("Provider", what.to_owned() + &why.unwrap_or_default(), None);
    }
    if let Some(cluster) = walk.clusters.first() {
        add("Kubernetes", cluster.kubernetes.clone(), None);
        let noun = if walk.is_simulated() {
            "simulated node"
        } else {
            "node"
        };
        let (count, names) = (counted(cluster.nodes.len(), noun), &cluster.nodes);
        add("Nodes", format!("{count}: {}", listed(names, 4)), None);
        if let Some(image) = &cluster.node_image {
            add("Node image", image.clone(), None);
        }
    }
    let tools = walk.tools.iter().map(|(name, v)| format!("{name} {v}"));
    let tools = [format!("kindwalk {}", info.kindwalk)]
        .into_iter()
        .chain(tools);
    add("Tools", tools.collect::<Vec<_>>().join(", "), None);
    if let Some(severity) = info.fail_on {
        let rule = format!("an open finding of severity {severity} or above");
        add("Fails on", rule, None);
    }
    for package in &walk.packages {
        let hash = package.sha256.trim_start_matches("sha256:");
        let name = format!("Package {}", package.key);
        add(&name, contents(package), Some(format!("sha256:{hash}")));
    }
    for image in &walk.images {
        add(
            "Image that ran",
            image.name.clone(),
            Some(image.digest.clone()),
        );
    }
    facts
}

fn contents(package: &PackageInfo) -> String {
    // One object can be a hook of several phases.
    let hooks: std::collections::BTreeSet<_> = package.hooks.iter().map(|h| &h.id).collect();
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

pub struct Share {
    pub work: &'static str,
    pub seconds: f64,
    pub percent: f64,
}

/// The longest first. Empty when the record holds no times.
pub fn time_spent(walk: &Walk) -> Vec<Share> {
    let measured: f64 = walk.spent.values().sum();
    let total = walk.seconds.max(measured);
    if measured <= 0.0 {
        return Vec::new();
    }
    let share = |work, seconds: f64| Share {
        work,
        seconds,
        percent: seconds / total * 100.0,
    };
    let spent = walk.spent.iter().filter(|(_, seconds)| **seconds >= 0.0005);
    let mut shares: Vec<_> = spent.map(|(work, s)| share(label(*work), *s)).collect();
    shares.sort_by(|a, b| b.seconds.total_cmp(&a.seconds));
    if total - measured >= total / 100.0 {
        shares.push(share("Everything else", total - measured));
    }
    shares
}

fn label(work: Work) -> &'static str {
    match work {
        Work::Cluster => "Starting the cluster",
        Work::Render => "Rendering packages",
        Work::Action => "The steps' actions",
        Work::Checks => "Checks",
        Work::Inventory => "Settling and inventory",
        Work::CompareFresh => "Comparing with a fresh install",
        Work::Diagnostics => "Collecting diagnostics",
        Work::Teardown => "Deleting the cluster",
    }
}
