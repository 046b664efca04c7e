//! Which kinds a cluster serves.

use std::collections::BTreeMap;

use kube::core::discovery::v2::ACCEPT_AGGREGATED_DISCOVERY_V2 as AGGREGATED;
use serde_json::Value;

use super::{Api, ApiError};
use crate::kube::{Id, Kind, KindKey, Object, Snapshot, items, text};

#[derive(Clone, Debug, Default)]
pub(super) struct Discovered {
    kinds: Vec<Kind>,
    stale_groups: Vec<String>,
    /// `group/version` and `group/version/Kind`, for all versions.
    api_versions: Vec<String>,
}

impl Api {
    /// kube's own calls for this fail on `"verbs": null`, which the API server sends for an
    /// aggregated API that has only subresources, such as custom metrics.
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
        // A stale version lists no resources or old ones, so its kinds are unknown.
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

    pub fn forbid_watches(&mut self) {
        self.kinds.iter_mut().for_each(|it| it.watchable = false);
    }

    /// One version of each kind. Custom kinds come from their CRDs, since discovery lags behind.
    pub fn served(&self, snapshot: &Snapshot) -> BTreeMap<KindKey, Kind> {
        let kinds = self.kinds.iter();
        let discovered = kinds.filter(|kind| needs_discovery(&kind.group, snapshot));
        let custom = snapshot.all("crd").filter_map(|crd| defined_by(crd));
        let mut served = BTreeMap::new();
        for kind in discovered.cloned().chain(custom) {
            // Versions come in order of preference.
            served.entry(kind.key()).or_insert(kind);
        }
        served
    }

    pub fn unavailable_groups(&self, snapshot: &Snapshot) -> BTreeMap<String, String> {
        let unavailable = aggregated_services(snapshot).filter_map(|service| {
            let group = text(&service.spec()["group"]);
            let is_known = self.api_versions.iter().any(|v| v.starts_with(group));
            let is_unavailable = !service.is("Available")
                || !is_known
                || self.stale_groups.iter().any(|stale| stale == group);
            is_unavailable.then(|| (group.to_owned(), format!("{} is not available", service.id)))
        });
        unavailable.collect()
    }
}

/// The APIServices that are served by an extension API server.
pub(super) fn aggregated_services(
    snapshot: &Snapshot,
) -> impl Iterator<Item = &std::sync::Arc<Object>> {
    snapshot
        .all("apiservice")
        .filter(|service| service.spec()["service"].is_object())
}

fn needs_discovery(group: &str, snapshot: &Snapshot) -> bool {
    Kind::is_built_in(group)
        || aggregated_services(snapshot).any(|service| service.spec()["group"] == group)
}

/// Whether the CRD alone decides if its kind is served.
pub(super) fn alone_defines_kind(crd: &Object, snapshot: &Snapshot) -> bool {
    !needs_discovery(text(&crd.spec()["group"]), snapshot)
}

/// Read at the storage version where that is served, which needs no conversion webhook.
pub(super) fn defined_by(crd: &Object) -> Option<Kind> {
    let versions = items(&crd.spec()["versions"]).iter();
    let served = versions.filter(|version| version["served"] == true);
    let version = served.min_by_key(|version| version["storage"] != true)?;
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
pub(super) fn crd_generation_of(kind: &Kind, snapshot: &Snapshot) -> Option<i64> {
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

#[cfg(test)]
mod tests {
    use kube::core::discovery::v2::APIVersionDiscovery;

    use super::*;

    #[test]
    fn a_resource_that_only_has_subresources_is_no_kind_and_no_error() {
        let version = serde_json::json!({"version": "v1beta1", "resources": [
            {"resource": "pods", "responseKind": {"kind": ""}, "verbs": null},
        ]});
        let mut discovered = Discovered::default();
        discovered.add("custom.metrics.k8s.io", &version);
        assert!(discovered.kinds.is_empty());
        assert_eq!(discovered.api_versions[0], "custom.metrics.k8s.io/v1beta1");
        // Once kube reads this, its calls and types can replace ours.
        assert!(serde_json::from_value::<APIVersionDiscovery>(version).is_err());
    }
}
