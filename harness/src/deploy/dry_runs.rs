//! Dry runs before and after a deploy. They change nothing, so they are not recorded as commands.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::time::Duration;

use tokio::time::Instant;

use super::{ActionContext, Packages, RenderMode, Target};
use crate::api::{ApiError, DryRun};
use crate::complaint::{self, Complaint, TemplateError};
use crate::finding::DryRuns;
use crate::kube::{Id, Object, differences};
use crate::package::helm::chart_files;
use crate::package::render::helm_template::Template;
use crate::package::render::rendered::ChartInput;
use crate::package::{Rendered, StepValues};
use crate::process::Cmd;
use crate::record::{Operation, Via};

/// How long a webhook may take to answer again after its pods were replaced.
const WEBHOOK_TIMEOUT: Duration = Duration::from_secs(15);
/// The API server reads its admission policies once a second.
const POLICY_DELAY: Duration = Duration::from_millis(1500);
const RETRY_PAUSE: Duration = Duration::from_millis(500);
const MAX_FILES: usize = 3;

/// What a dry run said of one upgrade. After a rollback, it need not run again.
pub struct ReuseValues {
    /// The package and the step's values, before and after.
    upgrade: [(String, StepValues); 2],
    result: Option<TemplateError>,
}

/// Made before the action, and finished after it.
pub struct Prober<'a> {
    target: &'a Target,
    ctx: &'a ActionContext<'a>,
    dry_runs: DryRuns,
    /// The dry runs of the user's manifests that the server accepted before the action.
    accepted: Vec<(Id, DryRun)>,
}

impl<'a> Prober<'a> {
    pub async fn start(
        target: &'a Target,
        packages: &mut Packages,
        ctx: &'a ActionContext<'a>,
    ) -> Self {
        let mut prober = Self {
            target,
            ctx,
            dry_runs: DryRuns::default(),
            accepted: Vec::new(),
        };
        if target.operation == Operation::Upgrade {
            prober.dry_runs.reuse_values = prober.reuse_values(packages).await;
        }
        if matches!(
            target.operation,
            Operation::Upgrade | Operation::Reapply | Operation::Rollback
        ) {
            for (id, manifest) in &packages.user_manifests {
                // An update may keep a value that is no longer valid, so a create is tried too.
                for mode in [DryRun::Apply, DryRun::Create] {
                    if prober.dry_run(manifest, mode).await.is_ok() {
                        prober.accepted.push((id.clone(), mode));
                    }
                }
            }
        }
        prober
    }

    pub async fn finish(
        mut self,
        succeeded: bool,
        packages: &Packages,
        runs_containers: bool,
    ) -> DryRuns {
        let operation = self.target.operation;
        let takes_a_chart = matches!(operation, Operation::Install | Operation::Upgrade);
        if succeeded {
            let refused = self
                .refused(&packages.user_manifests, runs_containers)
                .await;
            self.dry_runs.refused_manifests = Vec::from_iter(refused);
        }
        self.dry_runs.calls_lookup = (self
            .chart()
            .filter(|_| takes_a_chart || operation == Operation::Reapply))
        .is_some_and(|chart| chart_files::calls_lookup(chart).unwrap_or(false));
        if takes_a_chart && succeeded {
            self.dry_runs.looked_up = self.looked_up().await.unwrap_or_default();
        } else if takes_a_chart && self.is_too_large() {
            self.dry_runs.largest_files = self.largest_files().await.unwrap_or_default();
        }
        self.dry_runs
    }

    /// `None` unless Helm upgrades to another chart: with the same one, no default is new.
    async fn reuse_values(&self, packages: &mut Packages) -> Option<Option<TemplateError>> {
        let (rendered, ctx) = (&self.target.rendered, self.ctx);
        let deployed = packages.deployed(&rendered.installation)?;
        let old = deployed.chart.as_ref()?;
        let chart = rendered.chart.as_ref().filter(|new| new.path != old.path)?;
        (rendered.via == Via::Helm && !rendered.is_partial).then_some(())?;
        let upgrade = [deployed, rendered].map(|it| (it.key.clone(), it.values.clone()));
        if let Some(known) = packages
            .reuse_values
            .iter()
            .find(|it| it.upgrade == upgrade)
        {
            return Some(known.result.clone());
        }
        let dry_run = Cmd::new("helm")
            .args(["upgrade", &rendered.installation.release])
            .args(chart.arguments(ctx.files))
            .args(["--reuse-values", "--dry-run=server"])
            .args(["--namespace", rendered.namespace()])
            .stdout_to(&ctx.files.path("reuse-values.txt"));
        let finished = ctx.query(dry_run).await?;
        let result = TemplateError::find(&finished.output).filter(|_| !finished.exit.is_success());
        packages.reuse_values.push(ReuseValues {
            upgrade,
            result: result.clone(),
        });
        Some(result)
    }

    async fn dry_run(&self, manifest: &Object, mode: DryRun) -> Result<(), ApiError> {
        self.ctx
            .mirror
            .api()
            .dry_run(manifest, mode, &self.ctx.mirror.now())
            .await
    }

    async fn refused(
        &self,
        manifests: &BTreeMap<Id, Object>,
        runs_containers: bool,
    ) -> BTreeMap<Id, String> {
        let (mut refused, deadline) = (BTreeMap::new(), Instant::now() + WEBHOOK_TIMEOUT);
        let mut kinds = self.target.rendered.contents.manifests.keys().map(Id::kind);
        if !self.accepted.is_empty() && kinds.any(|kind| kind.contains("admissionpolicy")) {
            tokio::time::sleep(POLICY_DELAY).await;
        }
        for (id, mode) in &self.accepted {
            let Some(manifest) = manifests.get(id) else {
                continue;
            };
            while let Err(ApiError::Refused { code, message }) = self.dry_run(manifest, *mode).await
            {
                // The server's own error is a webhook that does not answer. No simulated pod ever does.
                let may_pass = code >= 500 && is_of_a_webhook(&message);
                if may_pass && runs_containers && Instant::now() < deadline {
                    tokio::time::sleep(RETRY_PAUSE).await;
                    continue;
                }
                if runs_containers || !may_pass {
                    refused.entry(id.clone()).or_insert(message);
                }
                break;
            }
        }
        refused
    }

    async fn looked_up(&self) -> Option<Vec<Id>> {
        let (rendered, chart) = (&self.target.rendered, self.chart()?);
        // A chart that makes values up is known not to repeat itself already.
        let renders = rendered.variation.as_ref();
        let repeats =
            renders.is_some_and(|it| it.generated.is_empty() && it.generated_names.is_empty());
        (repeats && self.dry_runs.calls_lookup).then_some(())?;
        let template = Template {
            key: &rendered.key,
            chart,
            installation: &rendered.installation,
            is_optional: true,
            ctx: self.ctx,
        };
        let look =
            |with_lookup| template.look(RenderMode::Upgrade, with_lookup, rendered.namespace());
        let (plain, seeing) = tokio::join!(look(false), look(true));
        let now = self.ctx.mirror.now();
        let [plain, seeing] = [plain?, seeing?].map(|it| rendered.contents.parse(&it, &now));
        let is_same = |id: &Id| match (plain.get(id), seeing.get(id)) {
            (Some(a), Some(b)) => differences(&a.body, &b.body).is_empty(),
            _ => false,
        };
        let only_seen = seeing.keys().filter(|id| !plain.contains_key(id));
        Some(
            plain
                .keys()
                .filter(|id| !is_same(id))
                .chain(only_seen)
                .cloned()
                .collect(),
        )
    }

    /// A folder is packed first, since only Helm knows what `.helmignore` leaves out.
    async fn largest_files(&self) -> Option<Vec<(String, usize)>> {
        let mut archive: PathBuf = self.chart()?.path.clone();
        if archive.is_dir() {
            let folder = self.ctx.files.path("packed");
            let pack = Cmd::new("helm").arg("package").arg(&archive);
            self.ctx
                .query(pack.arg("--destination").arg(&folder))
                .await?;
            archive = folder.read_dir().ok()?.next()?.ok()?.path();
        }
        let files = chart_files::by_size(&archive).ok()?;
        Some(files.into_iter().take(MAX_FILES).collect())
    }

    fn is_too_large(&self) -> bool {
        complaint::parse(&self.ctx.output.borrow().text).contains(&Complaint::ReleaseTooLarge)
    }

    fn chart(&self) -> Option<&ChartInput> {
        let rendered: &Rendered = &self.target.rendered;
        rendered.chart.as_ref()
    }
}

fn is_of_a_webhook(message: &str) -> bool {
    use Complaint::{ConversionDown, WebhookDenied, WebhookDown};
    let mut complaints = complaint::parse(message).into_iter();
    complaints.any(|it| matches!(it, WebhookDenied(_) | WebhookDown(_) | ConversionDown(_)))
}
