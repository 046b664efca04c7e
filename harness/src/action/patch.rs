//! `patch`: changes one object, as its user would.

use super::Result;
use crate::deploy::DeployContext;
use crate::kube::FIELD_MANAGER;
use crate::process::Cmd;
use crate::scenario::Patch;

pub async fn run(patch: &Patch, ctx: &DeployContext<'_>) -> Result<()> {
    let namespace = patch.namespace.iter().flat_map(|it| ["--namespace", it]);
    let merge = serde_json::Value::from(patch.merge.clone()).to_string();
    let cmd = Cmd::new("kubectl")
        .args(["patch", &patch.object])
        .args(namespace);
    let cmd = cmd.args([
        "--field-manager",
        FIELD_MANAGER,
        "--type",
        "merge",
        "--patch",
        &merge,
    ]);
    Ok(ctx.commands.run(cmd).await?)
}
