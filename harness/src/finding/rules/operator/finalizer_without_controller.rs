use crate::finding::rules::prelude::*;
use crate::kube::custom::{Scope, pod_may};
use crate::kube::{items, text};

pub static RULE: Rule = Rule {
    id: "finalizer-without-controller",
    severity: Severity::Warning,
    summary: "After the delete, an object keeps a finalizer that nothing is left to remove",
    example: "The operator puts a finalizer on each of its users' objects. After the uninstall, deleting one of them, or its namespace, hangs.",
    advice: "Remove the finalizers in a post-delete hook. In a pre-delete hook, the operator still runs and puts them back. If the \
             uninstall guide has users delete these objects first, it must warn that what they own goes too, with its data.",
    preventable_by: Prevention::delete_hooks(&["delete", "deletecollection", "patch", "update"]),
    judge: Judge::Step(judge),
    resolution: Resolution::Step {
        when: "it is deleted, or loses the finalizer",
        recheck,
    },
    ..Rule::DEFAULTS
};

const WRITES: [&str; 2] = ["patch", "update"];

fn judge(facts: &Facts) -> Outcome {
    facts.completed(Operation::Delete)?;
    let (before, after) = (&facts.before.snapshot, &facts.after.snapshot);
    let lasting = after
        .objects()
        .filter(|it| it.terminating_since().is_none());
    let held = lasting.filter_map(|object| {
        let finalizers = Some(finalizers(object)).filter(|it| !it.is_empty())?;
        let may_write = |pod: &Object, now| pod_may(pod, &WRITES, &object.id, Scope::Object, now);
        // What came with the cluster may write much, and knows nothing of the package's finalizers.
        let is_installed = |pod: &Object| {
            facts.ownership.owner(&pod.id).is_some() || !facts.baseline.snapshot.has(pod)
        };
        let is_anothers = facts
            .baseline
            .object(&object.id)
            .is_some_and(|it| !self::finalizers(it).is_empty());
        let was_served = before
            .all("pod")
            .any(|pod| facts.owns(&pod.id) && may_write(pod, before));
        let is_served = after
            .live("pod")
            .any(|pod| is_installed(pod) && may_write(pod, after));
        (was_served && !is_served && !is_anothers).then(|| (object.id.clone(), Held(finalizers)))
    });
    Some(vec![Draft::of(held)])
}

fn recheck(facts: &Facts, open: &Draft) -> Draft {
    let is_held = |id: &Id| {
        facts
            .after
            .object(id)
            .is_some_and(|it| !finalizers(it).is_empty())
    };
    open.only(is_held).unwrap_or_default()
}

/// Without those that Kubernetes removes itself.
fn finalizers(object: &Object) -> Vec<String> {
    let is_kubernetes = |name: &&str| {
        let domain = name.split('/').next().unwrap_or_default();
        matches!(*name, "orphan" | "foregroundDeletion")
            || domain.ends_with("kubernetes.io")
            || matches!(
                domain,
                "customresourcecleanup.apiextensions.k8s.io" | "networking.k8s.io"
            )
    };
    let all = items(&object.metadata()["finalizers"]).iter().map(text);
    all.filter(|it| !is_kubernetes(it))
        .map(str::to_owned)
        .collect()
}

#[derive(Clone, Debug, PartialEq)]
struct Held(Vec<String>);

impl Violation for Held {
    fn word(all: &[(Id, Self)], (): &()) -> Text {
        let names = distinct(all.iter().flat_map(|(_, it)| &it.0));
        let message = format!(
            "After the delete, nothing is left to remove the {} {} from {}. Deleting {} will hang.",
            by_count(names.len(), "finalizer", "finalizers"),
            listed(names, 3),
            listed(ids(all), 3),
            by_count(all.len(), "it", "them"),
        );
        Text::new(message, [])
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::finding::fixture::{Package, Walk};

    fn operator(name: &str) -> Package {
        Package::new(&format!(
            "pod/default/{name}: {{spec: {{serviceAccountName: {name}}}}}
clusterrole/{name}: {{rules: [{{apiGroups: [example.org], resources: [sites], verbs: [patch]}}]}}
clusterrolebinding/{name}:
  roleRef: {{kind: ClusterRole, name: {name}}}
  subjects: [{{kind: ServiceAccount, name: {name}, namespace: default}}]"
        ))
    }

    fn delete(finalizer: &str, beside: Option<Package>) -> Option<String> {
        let (mut walk, package) = (Walk::new(), operator("sites"));
        beside.map(|it| walk.install(&it).end());
        walk.install(&package).end();
        let site =
            format!("site.example.org/default/blog: {{metadata: {{finalizers: [{finalizer}]}}}}");
        walk.user().write("kindwalk", &site).end();
        let review = walk.delete(&package).end();
        let found = review.raised_by(RULE.id);
        found.map(|it| it.message.clone())
    }

    #[test]
    fn it_is_raised_unless_kubernetes_or_another_controller_may_remove_it() {
        assert_eq!(
            delete("example.org/record", None).unwrap(),
            "After the delete, nothing is left to remove the finalizer example.org/record from \
             site.example.org/default/blog. Deleting it will hang."
        );
        assert_eq!(delete("kubernetes.io/pvc-protection", None), None);
        assert_eq!(
            delete(
                "example.org/record",
                Some(operator("other").release("other", "default"))
            ),
            None
        );
    }
}
