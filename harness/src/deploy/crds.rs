//! The `crds` option of an install or an upgrade.

use super::{DeployError, Deployer, Result, WriteMode, wait};
use crate::kube::{CrdState, PackageCrd, Snapshot};
use crate::manifest::Document;
use crate::scenario::CrdPolicy;
use crate::wording::shown_of;

const MAX_FIELDS: usize = 15;

impl Deployer<'_> {
    /// Under `check` this refuses, with a diff, if one that exists differs.
    pub fn crds_to_apply(&self, policy: CrdPolicy) -> Result<Vec<&Document>> {
        let (crds, now) = (self.contents.crd_documents(), self.ctx.mirror.now());
        match policy {
            CrdPolicy::Skip => Ok(Vec::new()),
            CrdPolicy::Apply => Ok(crds.collect()),
            CrdPolicy::Check => {
                refuse_differences(&self.contents.crds, &now)?;
                let is_missing = |it: &&Document| now.get(&self.contents.id_of(it, &now)).is_none();
                Ok(crds.filter(is_missing).collect())
            }
        }
    }

    pub async fn apply_crds(&self, crds: &[&Document]) -> Result<()> {
        self.write(WriteMode::ApplyServerSide, crds, "crds").await?;
        wait::until_established(crds.iter().copied(), self.ctx).await
    }
}

fn refuse_differences(crds: &[PackageCrd], now: &Snapshot) -> Result<()> {
    let mut diff = String::new();
    for crd in crds {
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
