//! What is known of a walk before any cluster starts.

use super::reasons::Skip;
use crate::record::Provider;
use crate::scenario::Plan;

pub fn skip_reason(plan: &Plan, provider: Provider) -> Option<Skip> {
    if !plan.is_walkable {
        return Some(Skip::Unfollowed(plan.unfollowed.join(" ")));
    }
    let is_skipped = plan.scenario.cluster.containers && !provider.capabilities().runs_containers;
    is_skipped.then_some(Skip::Provider(provider))
}

/// What is wrong with the packages' own files.
pub fn preflight(plan: &Plan) -> Result<(), String> {
    let file = plan.file.as_ref();
    let file = file.map_or(String::new(), |file| format!("{}: ", file.display()));
    for (key, package) in &plan.scenario.packages {
        crate::package::preflight(package)
            .map_err(|why| format!("{file}the package {key}: {why}"))?;
    }
    Ok(())
}
