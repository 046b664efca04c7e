//! Keys that have no effect where they stand, though what is around them works.

use crate::scenario::error::ScenarioError;
use crate::scenario::node::Node;
use crate::scenario::{Action, ClusterSpec, ExpectedExit, KubernetesVersion, Span, Step};

/// Those of `step`, which was read from `node`.
pub fn keys(node: &Node, step: &Step) -> Vec<ScenarioError> {
    let at = |line: Option<usize>, why: &str| ScenarioError::new(line, why);
    let option = |verb: &str, key: &str| node.get(verb)?.entry(key)?.0.line;
    let mut found = Vec::new();
    match &step.action {
        Some(Action::Remove(objects)) if objects.server_side => found.push(at(
            option("remove", "serverSide"),
            "`serverSide` has no effect on `remove`; take it out",
        )),
        Some(Action::Upgrade(deploy))
            if deploy.compare_fresh.is_some() && step.exit != ExpectedExit::Code(0) =>
        {
            found.push(at(
                option("upgrade", "compareFresh"),
                "`compareFresh` has no effect on an upgrade that must be refused; take it out",
            ));
        }
        _ => {}
    }
    for check in &step.expect {
        if check.span == Some(Span::Throughout) && check.within.is_some() {
            found.push(at(
                check.line,
                "`within` has no effect beside `throughout`, which must be true from the start; take it out",
            ));
        }
    }
    found
}

/// A node image decides the version, whichever one is asked for.
pub fn overridden_version(root: &Node, cluster: &ClusterSpec) -> Option<ScenarioError> {
    let wanted = cluster.kubernetes?;
    let image = KubernetesVersion::of_image(cluster.node_image.as_deref()?)?;
    let (key, _) = root.get("cluster")?.entry("nodeImage")?;
    (!wanted.admits(image)).then(|| {
        key.error(format!(
            "`nodeImage` runs Kubernetes {image}, so asking for {wanted} has no effect; take one of them out"
        ))
    })
}
