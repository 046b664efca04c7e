//! A custom resource, and all that was made for it.

use std::sync::Arc;

use crate::kube::manager::{FIELD_MANAGER, is_helm, is_kubernetes};
use crate::kube::{
    ContainerStatusExt, Id, Object, PodTemplate, Snapshot, has_failed_pull, is_noise, or_empty,
    text,
};

#[derive(Clone)]
pub struct Family {
    pub head: Id,
    /// A new object with no owner belongs to the family if its name or a label holds this.
    pub marker: String,
    /// The cluster before the head was created.
    before: Snapshot,
}

impl Family {
    pub fn new(head: Id, marker: &str, before: Snapshot) -> Self {
        Self {
            head,
            marker: marker.into(),
            before,
        }
    }

    /// It goes by names, so it still holds once the head is deleted.
    pub fn includes(&self, object: &Arc<Object>, now: &Snapshot) -> bool {
        let is_owned = |it: &Object| {
            let mut owners = it
                .owners()
                .iter()
                .filter(|it| it["name"] == self.head.name());
            owners.any(|owner| now.owner_id(it, owner).as_ref() == Some(&self.head))
        };
        let mut top = object;
        for link in now.owner_chain(object) {
            if is_owned(link) {
                return !is_noise(object);
            }
            top = link;
        }
        top.id != self.head && self.is_named_by(top) && !is_noise(object)
    }

    fn is_named_by(&self, object: &Object) -> bool {
        let labels = object.metadata()["labels"]
            .as_object()
            .into_iter()
            .flatten();
        let mut names = labels.map(|(_, it)| text(it)).chain([object.name()]);
        let is_applied = |manager| manager == FIELD_MANAGER || is_helm(manager);
        names.any(|it| it.contains(&self.marker))
            && !self.before.has(object)
            && !matches!(object.id.kind(), "lease" | "persistentvolume")
            && !object.creator().is_some_and(is_applied)
    }

    /// With what Kubernetes made in turn, such as pods. The head is none of them.
    pub fn members(&self, now: &Snapshot) -> Vec<Arc<Object>> {
        let members = now.objects().filter(|it| self.includes(it, now));
        members.cloned().collect()
    }

    /// Whether it came after the head. An operator may also adopt what was there.
    pub fn is_new(&self, member: &Object) -> bool {
        !self.before.has(member)
    }

    pub fn made_since(&self, now: &Snapshot) -> Vec<Arc<Object>> {
        let mut members = self.members(now);
        members.retain(|it| self.is_new(it));
        members
    }

    /// Whether a member is the operator's own work, and meant to last.
    pub fn is_child(member: &Object) -> bool {
        !matches!(
            member.id.kind(),
            "pod" | "job" | "lease" | "controllerrevision"
        ) && !member.creator().is_some_and(is_kubernetes)
    }

    /// Why the cluster keeps one of the members from running, whatever its operator does.
    pub fn obstacle(members: &[Arc<Object>], now: &Snapshot) -> Option<String> {
        let mut pods = members.iter().filter(|it| it.id.kind() == "pod");
        pods.find_map(|pod| {
            let scheduled = pod.condition("PodScheduled");
            let mut waiting = pod.container_statuses().filter_map(|it| it.waiting());
            let is_absent = waiting.any(|it| or_empty(&it.reason) == "ErrImageNeverPull");
            if is_absent || has_failed_pull(pod, now) {
                return Some(format!("{} cannot get its image", pod.id));
            }
            let is_too_large = text(&scheduled?["message"]).contains("Insufficient");
            is_too_large.then(|| format!("no node has room for {}", pod.id))
        })
    }

    /// The members that keep pods running, without the ReplicaSets between.
    pub fn workloads(members: &[Arc<Object>]) -> impl Iterator<Item = &Arc<Object>> {
        members.iter().filter(|it| {
            Self::is_child(it) && PodTemplate::of(it).is_some_and(|it| it.is_long_running())
        })
    }
}

/// An operator does well to keep such an object, and cannot make it anew.
pub fn holds_data(id: &Id) -> bool {
    matches!(
        id.kind(),
        "persistentvolumeclaim" | "secret" | "namespace" | "crd"
    )
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::kube::fixture::snapshot;

    const OLD: &str = "configmap/default/blog-settings: {metadata: {uid: old}}";
    const NEW: &str = "
cluster.a.example.org/default/blog: {metadata: {uid: head}}
deployment/default/web:
  metadata: {uid: web, ownerReferences: [{apiVersion: a.example.org/v1, kind: Cluster, name: blog, uid: head}]}
pod/default/web-1:
  metadata: {ownerReferences: [{apiVersion: apps/v1, kind: Deployment, name: web, uid: web}]}
configmap/ops/record-x: {metadata: {labels: {site: blog}}}
configmap/default/other:
  metadata: {ownerReferences: [{apiVersion: b.example.org/v1, kind: Cluster, name: blog, uid: other}]}
secret/default/blog-login: {metadata: {managedFields: [{manager: kindwalk}]}}";

    #[test]
    fn it_has_what_the_head_owns_and_what_is_new_and_names_it() {
        let head = "cluster.a.example.org/default/blog".into();
        let family = Family::new(head, "blog", snapshot(OLD));
        let members = family.members(&snapshot(&format!("{OLD}{NEW}")));
        assert_eq!(
            Vec::from_iter(
                members
                    .iter()
                    .map(|it| (it.id.as_str(), Family::is_child(it)))
            ),
            [
                ("configmap/ops/record-x", true),
                ("deployment/default/web", true),
                ("pod/default/web-1", false)
            ]
        );
    }
}
