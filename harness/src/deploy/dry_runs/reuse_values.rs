//! How an upgrade would go under `--reuse-values`.

use crate::complaint::TemplateError;
use crate::deploy::Deployer;
use crate::package::{Rendered, StepValues};

/// The package and the step's values, before and after.
type Upgrade = [(String, StepValues); 2];
/// Why it does not render, if it does not.
type Answer = Option<TemplateError>;

/// What Helm said of each upgrade so far. After a rollback, it need not be asked again.
#[derive(Default)]
pub struct ReuseValues(Vec<(Upgrade, Answer)>);

impl ReuseValues {
    /// `None` unless Helm upgrades to another chart: with the same one, no default is new.
    pub async fn try_upgrade(&mut self, old: &Rendered, new: &Deployer<'_>) -> Option<Answer> {
        let (new, ctx) = (new.rendered, new.ctx);
        let (chart, old_path) = (new.chart.as_ref()?, &old.chart.as_ref()?.path);
        if chart.path == *old_path || new.is_partial || !new.via.rules().takes_helm_args {
            return None;
        }
        let upgrade = [old, new].map(|it| (it.key.clone(), it.values.clone()));
        if let Some((_, result)) = self.0.iter().find(|(known, _)| *known == upgrade) {
            return Some(result.clone());
        }
        let dry_run = (new.helm(&["upgrade"]))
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
