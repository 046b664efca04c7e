//! How an upgrade would go under `--reuse-values`.

use crate::complaint::TemplateError;
use crate::deploy::DeployContext;
use crate::package::{Rendered, StepValues};
use crate::process::Cmd;

/// The package and the step's values, before and after.
type Upgrade = [(String, StepValues); 2];

/// What Helm said of each upgrade so far. After a rollback, it need not be asked again.
#[derive(Default)]
pub struct ReuseValues(Vec<(Upgrade, Option<TemplateError>)>);

impl ReuseValues {
    /// `None` unless Helm upgrades to another chart: with the same one, no default is new.
    pub(super) async fn try_upgrade(
        &mut self,
        old: &Rendered,
        new: &Rendered,
        ctx: &DeployContext<'_>,
    ) -> Option<Option<TemplateError>> {
        let (chart, old_path) = (new.chart.as_ref()?, &old.chart.as_ref()?.path);
        if chart.path == *old_path || new.is_partial || !new.via.rules().takes_helm_args {
            return None;
        }
        let upgrade = [old, new].map(|it| (it.key.clone(), it.values.clone()));
        if let Some((_, result)) = self.0.iter().find(|(known, _)| *known == upgrade) {
            return Some(result.clone());
        }
        let dry_run = Cmd::new("helm")
            .args(["upgrade", &new.installation.release])
            .args(chart.arguments(ctx.files))
            .args(["--reuse-values", "--dry-run=server"])
            .args(["--namespace", new.namespace()])
            .stdout_to(&ctx.files.path("reuse-values.txt"));
        let ran = ctx.commands.query(dry_run).await.ok()?;
        let result = TemplateError::find(&ran.output).filter(|_| !ran.exit.is_success());
        self.0.push((upgrade, result.clone()));
        Some(result)
    }
}
