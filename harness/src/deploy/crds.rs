//! The `crds` option of an install or an upgrade.

use super::kubectl::{self, WriteMode};
use super::{DeployContext, DeployError, Result, wait};
use crate::kube::{CrdState, Id, Snapshot};
use crate::manifest::Document;
use crate::package::Rendered;
use crate::scenario::CrdPolicy;
use crate::wording::shown_of;

const MAX_FIELDS: usize = 15;

/// Those of `candidates` to apply. Under `check` this refuses, with a diff, if one that exists differs.
pub fn to_apply<'a>(
    policy: CrdPolicy,
    candidates: impl Iterator<Item = &'a Document>,
    rendered: &Rendered,
    now: &Snapshot,
) -> Result<Vec<&'a Document>> {
    match policy {
        CrdPolicy::Skip => Ok(Vec::new()),
        CrdPolicy::Apply => Ok(candidates.collect()),
        CrdPolicy::Check => {
            refuse_differences(rendered, now)?;
            let is_missing =
                |crd: &&Document| now.get(&rendered.contents.id_of(crd, now)).is_none();
            Ok(candidates.filter(is_missing).collect())
        }
    }
}

fn refuse_differences(rendered: &Rendered, now: &Snapshot) -> Result<()> {
    let mut diff = String::new();
    for crd in &rendered.contents.crds {
        if let CrdState::Differs(fields) = crd.state_in(now) {
            let name = crd.name();
            diff += &format!("The CRD {name} in the cluster differs from the package's:\n");
            let shown = shown_of(fields.len(), MAX_FIELDS);
            diff.extend(fields.iter().take(shown).map(|f| format!("  {f}\n")));
            if fields.len() > shown {
                diff += &format!("  and {} more\n", fields.len() - shown);
            }
        }
    }
    if diff.is_empty() {
        return Ok(());
    }
    Err(DeployError::Refused(format!(
        "{diff}Nothing was applied. To replace what is there, set `crds: apply`."
    )))
}

/// Applies those of the package's CRDs that have these IDs.
pub async fn apply_some(ids: &[&Id], rendered: &Rendered, ctx: &DeployContext<'_>) -> Result<()> {
    let is_named = |crd: &&Document| ids.iter().any(|id| id.name() == crd.name);
    let crds = Vec::from_iter(rendered.contents.crd_documents().filter(is_named));
    apply(&crds, rendered, ctx).await
}

pub async fn apply(crds: &[&Document], rendered: &Rendered, ctx: &DeployContext<'_>) -> Result<()> {
    kubectl::write(WriteMode::ApplyServerSide, crds, rendered, "crds", ctx).await?;
    wait::until_established(crds.iter().copied(), ctx).await
}
