//! `helm template`, and what can still be known of a chart that does not render by itself.

use std::path::{Path, PathBuf};
use std::time::Duration;

use super::rendered::{ChartInput, differing_paths};
use super::show_crds::show_crds;
use crate::deploy::ActionContext;
use crate::deploy::RenderMode;
use crate::manifest::{self, Document, Installation};
use crate::package::masking::learn_chart;
use crate::package::{ActionError, Result};
use crate::process::Cmd;

pub struct Template<'a> {
    pub key: &'a str,
    pub chart: &'a ChartInput,
    pub installation: &'a Installation,
    /// The route renders the chart itself, so the action can go on without this render.
    pub is_optional: bool,
    pub ctx: &'a ActionContext<'a>,
}

impl Template<'_> {
    /// The documents, and whether they are only those of the `crds/` folders.
    pub async fn documents(&self, mode: RenderMode) -> Result<(Vec<Document>, bool)> {
        learn_chart(
            self.chart,
            &self.ctx.files.working_dir,
            &self.ctx.runner.recorder,
        );
        if !self.is_optional {
            return Ok((self.render(mode, false).await?, false));
        }
        if let Some(documents) = self.try_render(mode).await? {
            return Ok((documents, false));
        }
        self.ctx.runner.recorder.notice(
            "The chart does not render by itself, so kindwalk knows only its crds/ folders. Helm gets it as it is.",
        );
        let crds = show_crds(self.key, &self.chart.path, self.ctx);
        let crds = self.allow_failure(crds).await?;
        Ok((crds.unwrap_or_default(), true))
    }

    /// `None` if Helm refuses. A chart that is wrong fails in the action too, which then says why.
    pub async fn try_render(&self, mode: RenderMode) -> Result<Option<Vec<Document>>> {
        match self.allow_failure(self.render(mode, false)).await? {
            // It may need `lookup`.
            None if self.is_optional => self.allow_failure(self.render(mode, true)).await,
            rendered => Ok(rendered),
        }
    }

    /// A command that fails here is not the action's, so `output` checks do not read it.
    async fn allow_failure<T>(&self, work: impl Future<Output = Result<T>>) -> Result<Option<T>> {
        let output = self.ctx.output.borrow().text.len();
        match work.await {
            Err(ActionError::Exited { .. }) => {
                self.ctx.output.borrow_mut().text.truncate(output);
                Ok(None)
            }
            done => done.map(Some),
        }
    }

    pub async fn render(&self, mode: RenderMode, with_lookup: bool) -> Result<Vec<Document>> {
        let (cmd, file) = self
            .command(mode, with_lookup, &self.installation.namespace)
            .await?;
        self.ctx.run_helm(cmd, Duration::ZERO).await?;
        Ok(manifest::read(&file)?)
    }

    /// A render that is only looked at, and so is not recorded. `None` if it fails.
    pub async fn look(
        &self,
        mode: RenderMode,
        with_lookup: bool,
        namespace: &str,
    ) -> Option<Vec<Document>> {
        let (cmd, file) = self.command(mode, with_lookup, namespace).await.ok()?;
        self.ctx.query(cmd).await?.success().ok()?;
        manifest::read(&file).ok()
    }

    /// The command, and the file that it writes.
    async fn command(
        &self,
        mode: RenderMode,
        with_lookup: bool,
        namespace: &str,
    ) -> Result<(Cmd, PathBuf)> {
        let (ctx, release) = (self.ctx, &self.installation.release);
        let file = ctx.files.path(&format!("{}.yaml", self.key));
        let api_versions = ctx.mirror.api().api_versions().await?.join(",");
        let api_versions = ctx.files.write("api-versions", api_versions)?;
        let template = Cmd::new("helm")
            .args(["template", release])
            .args(self.chart.arguments(ctx.files))
            .args(["--namespace", namespace, "--include-crds"])
            .arg_if(mode == RenderMode::Upgrade, "--is-upgrade")
            .arg_if(with_lookup, "--dry-run=server")
            .args(["--kube-version", &ctx.versions.kubernetes]);
        // Through the shell, since the list of APIs would make the command a page long.
        let quoted = |path: &Path| Cmd::new(path).line();
        let line = format!(
            "{} --api-versions \"$(cat {})\" > {}",
            template.line(),
            quoted(&api_versions),
            quoted(&file)
        );
        Ok((Cmd::shell(&line, &ctx.files.working_dir), file))
    }
}

/// Whether `new` differs from `old` in more than generated values. Those are the fields at which
/// it differs from `repeated`, a second render with the same inputs.
pub fn differs_beyond_generated(old: &[Document], new: &[Document], repeated: &[Document]) -> bool {
    let is_same = |((old, new), repeated): ((&Document, &Document), &Document)| {
        old.text == new.text
            || (differing_paths(old, new).zip(differing_paths(new, repeated)))
                .is_some_and(|(changed, generated)| changed.is_subset(&generated))
    };
    old.len() != new.len()
        || new.len() != repeated.len()
        || !old.iter().zip(new).zip(repeated).all(is_same)
}
