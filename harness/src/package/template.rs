//! `helm template`, and what can still be known of a chart that does not render by itself.

use std::collections::BTreeSet;
use std::path::Path;

use super::release::Purpose;
use super::rendered::ChartInput;
use super::show_crds::show_crds;
use super::{ActionContext, ActionError};
use crate::manifest::{self, Document};
use crate::model::{Installation, Via, differences};
use crate::process::Cmd;

pub(super) struct Template<'a> {
    pub key: &'a str,
    pub chart: &'a ChartInput,
    pub installation: &'a Installation,
    pub via: Via,
    pub kubernetes: &'a str,
    pub act: &'a ActionContext<'a>,
}

impl Template<'_> {
    /// The documents, and whether they are only those of the `crds/` folders.
    pub async fn documents(&self, purpose: Purpose) -> Result<(Vec<Document>, bool), ActionError> {
        if self.via == Via::Kubectl {
            return Ok((self.render(purpose, false).await?, false));
        }
        if let Some(documents) = self.try_render(purpose).await? {
            return Ok((documents, false));
        }
        self.act.runner.recorder.notice(
            "The chart does not render by itself, so kindwalk knows only its crds/ folders. Helm gets it as it is.",
        );
        let crds = show_crds(self.key, &self.chart.path, self.act);
        let crds = self.tolerating(crds).await?;
        Ok((crds.unwrap_or_default(), true))
    }

    /// `None` if Helm refuses. A chart that is wrong fails in the action too, which then says why.
    pub async fn try_render(&self, purpose: Purpose) -> Result<Option<Vec<Document>>, ActionError> {
        match self.tolerating(self.render(purpose, false)).await? {
            // It may need `lookup`.
            None if self.via == Via::Helm => self.tolerating(self.render(purpose, true)).await,
            rendered => Ok(rendered),
        }
    }

    /// A command that fails here is not the action's, so `output` checks do not read it.
    async fn tolerating<T>(
        &self,
        work: impl Future<Output = Result<T, ActionError>>,
    ) -> Result<Option<T>, ActionError> {
        let printed = self.act.printed.borrow().text.len();
        match work.await {
            Err(ActionError::Exited { .. }) => {
                self.act.printed.borrow_mut().text.truncate(printed);
                Ok(None)
            }
            done => done.map(Some),
        }
    }

    pub async fn render(
        &self,
        purpose: Purpose,
        with_lookup: bool,
    ) -> Result<Vec<Document>, ActionError> {
        let (act, Installation { release, namespace }) = (self.act, self.installation);
        let file = act.files.path(&format!("{}.yaml", self.key));
        let api_versions = act.mirror.api().api_versions().await?.join(",");
        let api_versions = act.files.write("api-versions", api_versions)?;
        let template = Cmd::new("helm")
            .args(["template", release])
            .args(self.chart.arguments(act.files))
            .args(["--namespace", namespace, "--include-crds"])
            .arg_if(purpose == Purpose::Upgrade, "--is-upgrade")
            .arg_if(with_lookup, "--dry-run=server")
            .args(["--kube-version", self.kubernetes]);
        // Through the shell, since the list of APIs would make the command a page long.
        let quoted = |path: &Path| Cmd::new(path).line();
        let line = format!(
            "{} --api-versions \"$(cat {})\" > {}",
            template.line(),
            quoted(&api_versions),
            quoted(&file)
        );
        act.run(Cmd::shell(&line, &act.files.here)).await?;
        Ok(manifest::read(&file)?)
    }
}

/// Whether `new` differs from `old` in more than it does from `twin`, a second render like itself.
pub(super) fn differs_beyond_chance(old: &[Document], new: &[Document], twin: &[Document]) -> bool {
    let paths = |a: &Document, b: &Document| -> Option<BTreeSet<String>> {
        let (a, b) = (a.value().ok()?, b.value().ok()?);
        Some(differences(&a, &b).iter().map(|d| d.path()).collect())
    };
    let is_chance = |((old, new), twin): ((&Document, &Document), &Document)| {
        old.text == new.text
            || (paths(old, new).zip(paths(new, twin)))
                .is_some_and(|(changed, random)| changed.is_subset(&random))
    };
    old.len() != new.len()
        || new.len() != twin.len()
        || !old.iter().zip(new).zip(twin).all(is_chance)
}
