//! Which kinds a cluster serves.

use std::collections::BTreeMap;

use serde_json::Value;

use super::{Api, ApiError};
use crate::model::{Id, Kind, KindKey, Object, Snapshot, items, text};

const AGGREGATED: &str = "application/json;g=apidiscovery.k8s.io;v=v2;as=APIGroupDiscoveryList,\
                          application/json;g=apidiscovery.k8s.io;v=v2beta1;as=APIGroupDiscoveryList";

#[derive(Clone, Debug, Default)]
pub(super) struct Discovered {
    kinds: Vec<Kind>,
    stale_groups: Vec<String>,
    /// `group/version` and `group/version/Kind`, for all versions.
    api_versions: Vec<String>,
}

impl Api {
    pub(super) async fn discover(&self) -> Result<Discovered, ApiError> {
        let (core, named) = tokio::try_join!(
            self.get::<Value>("/api", AGGREGATED),
            self.get::<Value>("/apis", AGGREGATED)
        )?;
        if !core["items"].is_array() {
            let message = "it has no aggregated discovery; use Kubernetes 1.27 or later".into();
            return Err(ApiError::Refused { code: 406, message });
        }
        let mut discovered = Discovered::default();
        for group in items(&core["items"]).iter().chain(items(&named["items"])) {
            let name = text(&group["metadata"]["name"]);
            for version in items(&group["versions"]) {
                discovered.add(name, version);
            }
        }
        Ok(discovered)
    }

    /// What a chart sees as `.Capabilities.APIVersions`.
    pub async fn api_versions(&self) -> Result<Vec<String>, ApiError> {
        Ok(self.discover().await?.api_versions)
    }
}

impl Discovered {
    fn add(&mut self, group: &str, version: &Value) {
        if version["freshness"] == "Stale" {
            self.stale_groups.push(group.to_owned());
        }
        for resource in items(&version["resources"]) {
            let can = |verb: &str| items(&resource["verbs"]).iter().any(|known| known == verb);
            let kind = Kind {
                group: group.to_owned(),
                version: text(&version["version"]).to_owned(),
                kind: text(&resource["responseKind"]["kind"]).to_owned(),
                plural: text(&resource["resource"]).to_owned(),
                aliases: aliases(&resource["singularResource"], &resource["shortNames"]),
                categories: texts(items(&resource["categories"])),
                namespaced: resource["scope"] == "Namespaced",
                watchable: can("list") && can("watch"),
            };
            if !self.api_versions.contains(&kind.api_version()) {
                self.api_versions.push(kind.api_version());
            }
            self.api_versions
                .push(format!("{}/{}", kind.api_version(), kind.kind));
            // The same events are served in two groups.
            if group != "events.k8s.io" && !kind.kind.is_empty() {
                self.kinds.push(kind);
            }
        }
    }

    /// One version of each kind. Custom kinds come from their CRDs, since discovery lags behind.
    pub fn served(&self, snapshot: &Snapshot) -> BTreeMap<KindKey, Kind> {
        let discovered = self
            .kinds
            .iter()
            .filter(|kind| needs_discovery(&kind.group, snapshot));
        let mut served = BTreeMap::new();
        for kind in discovered
            .cloned()
            .chain(snapshot.all("crd").filter_map(|crd| defined_by(crd)))
        {
            // Versions come in order of preference.
            served.entry(kind.key()).or_insert(kind);
        }
        served
    }

    pub fn unavailable_groups(&self, snapshot: &Snapshot) -> BTreeMap<String, String> {
        let dead = aggregated(snapshot).filter_map(|service| {
            let group = text(&service.spec()["group"]);
            let is_known = self.kinds.iter().any(|kind| kind.group == group)
                || self.api_versions.iter().any(|v| v.starts_with(group));
            let is_dead = !service.is("Available")
                || !is_known
                || self.stale_groups.iter().any(|stale| stale == group);
            is_dead.then(|| (group.to_owned(), format!("{} is not available", service.id)))
        });
        dead.collect()
    }
}

/// The APIServices that a server other than the API server answers for.
pub(super) fn aggregated(snapshot: &Snapshot) -> impl Iterator<Item = &std::sync::Arc<Object>> {
    snapshot
        .all("apiservice")
        .filter(|service| service.spec()["service"].is_object())
}

fn needs_discovery(group: &str, snapshot: &Snapshot) -> bool {
    Kind::is_built_in(group) || aggregated(snapshot).any(|service| service.spec()["group"] == group)
}

/// Whether the CRD alone decides if its kind is served.
pub(super) fn is_only_source(crd: &Object, snapshot: &Snapshot) -> bool {
    !needs_discovery(text(&crd.spec()["group"]), snapshot)
}

/// Read at the storage version where that is served, which needs no conversion webhook.
pub(super) fn defined_by(crd: &Object) -> Option<Kind> {
    let served = || {
        items(&crd.spec()["versions"])
            .iter()
            .filter(|version| version["served"] == true)
    };
    let version = served()
        .find(|version| version["storage"] == true)
        .or(served().next())?;
    let names = &crd.status()["acceptedNames"];
    crd.is("Established").then(|| Kind {
        group: text(&crd.spec()["group"]).to_owned(),
        version: text(&version["name"]).to_owned(),
        kind: text(&names["kind"]).to_owned(),
        plural: text(&names["plural"]).to_owned(),
        aliases: aliases(&names["singular"], &names["shortNames"]),
        categories: texts(items(&names["categories"])),
        namespaced: crd.spec()["scope"] == "Namespaced",
        watchable: true,
    })
}

/// The generation of the kind's CRD, if it has one.
pub(super) fn definition_of(kind: &Kind, snapshot: &Snapshot) -> Option<i64> {
    let name = format!("{}.{}", kind.plural, kind.group);
    snapshot.get(&Id::new("crd", None, &name))?.generation()
}

fn aliases(singular: &Value, short_names: &Value) -> Vec<String> {
    texts(std::iter::once(singular).chain(items(short_names)))
}

fn texts<'a>(values: impl IntoIterator<Item = &'a Value>) -> Vec<String> {
    let texts = values.into_iter().filter_map(Value::as_str);
    texts.map(str::to_owned).collect()
}

pub(super) fn collection_path(kind: &Kind) -> String {
    let root = if kind.group.is_empty() { "api" } else { "apis" };
    format!("/{root}/{}/{}", kind.api_version(), kind.plural)
}
