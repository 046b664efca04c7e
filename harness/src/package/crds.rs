//! The `crds` option of an install or an upgrade.

use std::fmt::Write as _;

use super::kubectl::{self, WriteMode};
use super::{ActionContext, ActionError, Rendered, Result, wait};
use crate::manifest::Document;
use crate::model::{CrdState, Id, Snapshot};
use crate::scenario::CrdPolicy;

const MAX_FIELDS: usize = 15;

/// Those of `candidates` to apply. Under `check` this refuses, with a diff, if one that exists differs.
pub(super) fn to_apply<'a>(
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
            Ok(candidates
                .filter(|crd| now.get(&rendered.id_of(crd, now)).is_none())
                .collect())
        }
    }
}

fn refuse_differences(rendered: &Rendered, now: &Snapshot) -> Result<()> {
    let mut diff = String::new();
    for crd in &rendered.crds {
        if let CrdState::Differs(fields) = crd.state_in(now) {
            let _ = writeln!(
                diff,
                "The CRD {} in the cluster differs from the package's:",
                crd.name()
            );
            for field in fields.iter().take(MAX_FIELDS) {
                let _ = writeln!(diff, "  {field}");
            }
            if fields.len() > MAX_FIELDS {
                let _ = writeln!(diff, "  and {} more", fields.len() - MAX_FIELDS);
            }
        }
    }
    if diff.is_empty() {
        return Ok(());
    }
    Err(ActionError::Refused(format!(
        "{diff}Nothing was applied. To replace what is there, set `crds: apply`."
    )))
}

pub(super) async fn apply(
    crds: &[&Document],
    rendered: &Rendered,
    ctx: &ActionContext<'_>,
) -> Result<()> {
    let label = format!("{}-crds", rendered.key);
    kubectl::write(
        WriteMode::ApplyServerSide,
        crds,
        rendered.namespace(),
        &label,
        ctx,
    )
    .await?;
    let ids: Vec<Id> = crds
        .iter()
        .map(|crd| Id::new("crd", None, &crd.name))
        .collect();
    wait::until_ready(&ids, ctx).await
}
