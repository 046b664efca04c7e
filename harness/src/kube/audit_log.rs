//! The API server's audit log: who asked for what, and what the answer was.

use std::collections::{BTreeMap, BTreeSet};

use chrono::{DateTime, TimeDelta, Utc};
use serde::Deserialize;

use super::{Change, ChangeKind, Id, Snapshot};

/// Every request of a ServiceAccount, and everyone's writes. No level above `Metadata`, so that
/// no object's body is written.
pub const AUDIT_POLICY: &str = "\
apiVersion: audit.k8s.io/v1
kind: Policy
omitStages: [RequestReceived]
rules:
  - level: Metadata
    userGroups: ['system:serviceaccounts']
  - level: None
    resources: [{group: '', resources: [events]}, {group: events.k8s.io}]
  - level: Metadata
    verbs: [create, update, patch, delete, deletecollection]
";

/// One line of the log.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct AuditEvent {
    stage: String,
    #[serde(rename = "requestURI")]
    request_uri: String,
    verb: String,
    user: User,
    impersonated_user: Option<User>,
    #[serde(default)]
    user_agent: String,
    object_ref: Option<ObjectRef>,
    response_status: Option<ResponseStatus>,
    stage_timestamp: DateTime<Utc>,
    #[serde(default)]
    annotations: BTreeMap<String, String>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct User {
    username: String,
    extra: BTreeMap<String, Vec<String>>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct ObjectRef {
    api_group: String,
    api_version: String,
    resource: String,
    subresource: String,
    namespace: Option<String>,
    name: String,
}

#[derive(Deserialize)]
struct ResponseStatus {
    code: u16,
}

/// A request for a resource.
#[derive(Clone, Debug, Default)]
pub struct Request {
    pub at: DateTime<Utc>,
    pub account: Option<Id>,
    /// The pod that the account's token was issued to.
    pub pod: Option<Id>,
    /// The first word of the user agent, in lower case: `helm`, `kubectl`.
    pub program: String,
    pub verb: String,
    pub group: String,
    pub version: String,
    pub resource: String,
    pub subresource: String,
    pub namespace: Option<String>,
    /// Empty for a list, and for a name that the server generates.
    pub name: String,
    pub has_succeeded: bool,
    /// RBAC refused it.
    pub is_forbidden: bool,
    /// The Kubernetes version that no longer serves this API.
    pub removed_in: Option<String>,
}

impl AuditEvent {
    /// `None` for a dry run, a request that names no resource, and the end of a watch.
    pub fn into_request(mut self) -> Option<Request> {
        let is_repeated = self.verb == "watch" && self.stage == "ResponseComplete";
        if is_repeated || self.request_uri.contains("dryRun=") {
            return None;
        }
        let object = self.object_ref?;
        let user = self.impersonated_user.unwrap_or(self.user);
        let account = user.username.strip_prefix("system:serviceaccount:");
        let account = account.and_then(|rest| rest.split_once(':'));
        let pods = user.extra.get("authentication.kubernetes.io/pod-name");
        let pod = account.zip(pods.and_then(|names| names.first()));
        let program = self.user_agent.split(['/', ' ']).next();
        let decision = self.annotations.remove("authorization.k8s.io/decision");
        // The log gives a Namespace itself as its namespace.
        let is_namespace = object.resource == "namespaces";
        Some(Request {
            at: self.stage_timestamp,
            account: account.map(|(at, name)| Id::new("serviceaccount", Some(at), name)),
            pod: pod.map(|((at, _), name)| Id::new("pod", Some(at), name)),
            program: program.unwrap_or_default().to_lowercase(),
            verb: self.verb,
            group: object.api_group,
            version: object.api_version,
            resource: object.resource,
            subresource: object.subresource,
            namespace: object.namespace.filter(|_| !is_namespace),
            name: object.name,
            has_succeeded: self.response_status.is_some_and(|it| it.code < 300),
            is_forbidden: decision.as_deref() == Some("forbid"),
            removed_in: self.annotations.remove("k8s.io/removed-release"),
        })
    }
}

impl Request {
    /// The ServiceAccount, or else the program: people and Kubernetes' own servers have no account.
    pub fn actor(&self) -> &str {
        self.account.as_ref().map_or(&self.program, Id::as_str)
    }

    /// The object that it is about. For a collection, the name is empty.
    pub fn id(&self, now: &Snapshot) -> Option<Id> {
        let kind = now.kind_of_resource(&self.group, &self.resource)?;
        Some(Id::new(&kind.key(), self.namespace.as_deref(), &self.name))
    }

    pub fn resource_name(&self) -> String {
        resource_name(&self.resource, &self.group, &self.subresource)
    }

    /// The refusals among `requests`, grouped by who asked for what.
    pub fn refusals<'a>(requests: impl IntoIterator<Item = &'a Self>) -> Vec<Vec<&'a Self>> {
        let mut groups: BTreeMap<_, Vec<&Self>> = BTreeMap::new();
        for request in requests.into_iter().filter(|it| it.is_forbidden) {
            let key = (&request.account, request.resource_name(), &request.verb);
            groups.entry(key).or_default().push(request);
        }
        groups.into_values().collect()
    }

    /// Whether such requests, oldest first, are more than a probe or one burst of retries.
    pub fn are_persistent(requests: &[&Self]) -> bool {
        matches!(requests, [first, _, .., last] if last.at - first.at >= TimeDelta::seconds(2))
    }

    /// Whether the pod that made it still runs. One that names no pod may be made again at any time.
    pub fn may_be_repeated(&self, now: &Snapshot) -> bool {
        self.pod.as_ref().is_none_or(|pod| {
            now.get(pod)
                .is_some_and(|pod| pod.terminating_since().is_none() && !pod.has_succeeded())
        })
    }

    /// Whether it changed an object itself, and not only its status.
    pub fn is_write(&self) -> bool {
        let is_read = matches!(&*self.verb, "get" | "list" | "watch");
        self.has_succeeded && !is_read && matches!(&*self.subresource, "" | "scale")
    }
}

/// `deployments.apps/scale`, as `kubectl describe role` names it.
pub fn resource_name(resource: &str, group: &str, subresource: &str) -> String {
    let mut name = resource.to_owned();
    for (separator, part) in [('.', group), ('/', subresource)] {
        if !part.is_empty() {
            name.push(separator);
            name += part;
        }
    }
    name
}

/// A step's writes, by the object that they are about.
pub struct Writes<'a> {
    by_object: BTreeMap<Id, Vec<&'a Request>>,
    /// With those to a node's status, which holds its extended resources.
    pub to_nodes: Vec<&'a Request>,
}

impl<'a> Writes<'a> {
    pub fn new(requests: &'a [Request], now: &Snapshot) -> Self {
        let mut writes: BTreeMap<Id, Vec<&Request>> = BTreeMap::new();
        for request in requests.iter().filter(|request| request.is_write()) {
            if let Some(id) = request.id(now) {
                writes.entry(id).or_default().push(request);
            }
        }
        let is_to_a_node = |it: &&Request| {
            it.resource == "nodes" && it.has_succeeded && matches!(&*it.verb, "patch" | "update")
        };
        Self {
            by_object: writes,
            to_nodes: requests.iter().filter(is_to_a_node).collect(),
        }
    }

    /// Each of these may have made an object of this kind and namespace whose name is generated.
    pub fn unnamed_creates(&self, id: &Id) -> Vec<&'a Request> {
        let all = self.to(&collection_of(id));
        all.filter(|it| it.verb == "create").collect()
    }

    fn to(&self, id: &Id) -> impl Iterator<Item = &'a Request> + use<'_, 'a> {
        self.by_object.get(id).into_iter().flatten().copied()
    }

    /// The requests that made the change.
    pub fn behind(&self, change: &Change) -> Vec<&'a Request> {
        let id = &change.id;
        match change.change {
            ChangeKind::Created => self.to(id).take(1).collect(),
            ChangeKind::Changed => self.to(id).collect(),
            // Whoever deletes it again later only finishes the first delete.
            ChangeKind::Removed => {
                let deletes = self.to(id).chain(self.to(&collection_of(id)));
                Vec::from_iter(deletes.filter(|it| it.verb.starts_with("delete")).take(1))
            }
        }
    }
}

fn collection_of(id: &Id) -> Id {
    Id::new(id.kind(), id.namespace(), "")
}

/// Fills in who created, changed or deleted each object.
pub fn name_actors(changes: &mut [Change], writes: &Writes) {
    for change in changes.iter_mut().filter(|it| !it.id.is_node_state()) {
        let actors = BTreeSet::from_iter(writes.behind(change).into_iter().map(Request::actor));
        change.actors = actors.into_iter().map(str::to_owned).collect();
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn request(verb: &str, stage: &str, uri: &str) -> Option<Request> {
        let line = json!({
            "stage": stage, "verb": verb, "requestURI": uri, "userAgent": "Manager/v1 (linux)",
            "user": {
                "username": "system:serviceaccount:shop:operator",
                "extra": {"authentication.kubernetes.io/pod-name": ["operator-1"]},
            },
            "objectRef": {"resource": "gears", "apiGroup": "example.org", "apiVersion": "v1beta1"},
            "responseStatus": {"code": 403},
            "stageTimestamp": "2026-01-01T00:00:00.000001Z",
            "annotations": {"authorization.k8s.io/decision": "forbid", "k8s.io/removed-release": "1.40"},
        });
        AuditEvent::deserialize(line).unwrap().into_request()
    }

    #[test]
    fn a_line_names_the_account_its_pod_and_the_answer() {
        let read = request("list", "ResponseComplete", "/apis").unwrap();
        assert_eq!(read.actor(), "serviceaccount/shop/operator");
        assert_eq!(read.pod, Some("pod/shop/operator-1".into()));
        assert_eq!(read.program, "manager");
        assert_eq!(read.removed_in.as_deref(), Some("1.40"));
        assert!(read.is_forbidden && !read.has_succeeded);
    }

    #[test]
    fn a_subresource_follows_the_group() {
        assert_eq!(resource_name("pods", "", ""), "pods");
        assert_eq!(resource_name("pods", "", "log"), "pods/log");
        assert_eq!(
            resource_name("deployments", "apps", "scale"),
            "deployments.apps/scale"
        );
    }

    #[test]
    fn a_watch_counts_once_and_a_dry_run_never() {
        assert!(request("watch", "ResponseStarted", "/apis").is_some());
        assert!(request("watch", "ResponseComplete", "/apis").is_none());
        assert!(request("patch", "ResponseComplete", "/apis?dryRun=All").is_none());
    }
}
