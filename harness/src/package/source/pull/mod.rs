//! Gets a chart from a public or a private server, once in a run.

mod commands;
mod downloads;
mod refusal;
mod source;

use std::path::PathBuf;

use super::subchart::Subchart;
use crate::package::files::failed;
use crate::package::{Fetcher, Result};
use crate::process::CommandError;
use crate::record::masking::without_login;
use crate::scenario::{Access, ChartRef};
use commands::Helm;
pub use downloads::Downloads;
use downloads::{Answer, Item, Shelf};
pub use refusal::{PullError, explain};
use source::Source;

impl Fetcher<'_> {
    /// The archive, in a new folder. `flags` are the user's own.
    pub async fn pull(
        &self,
        chart: &ChartRef,
        access: &Access,
        flags: &[String],
    ) -> Result<PathBuf, PullError> {
        self.need_network(&chart.reference)?;
        let source = Source::new(chart, access, flags, self.variables, &self.runner.recorder)?;
        let shelf = self.downloads.shelf(&source);
        let shelf = self.runner.stop.run_until_cancelled(shelf.lock()).await;
        let shelf = &mut *shelf.ok_or(CommandError::Stopped)?;
        let helm = Helm {
            fetcher: self,
            source: &source,
            folder: &self.files.folder("chart")?,
        };
        Errand { helm, shelf, chart }.archive().await
    }
}

/// One chart to get, from the shelf or else from the server.
struct Errand<'a> {
    helm: Helm<'a>,
    shelf: &'a mut Shelf,
    chart: &'a ChartRef,
}

impl Errand<'_> {
    async fn archive(&mut self) -> Result<PathBuf, PullError> {
        let version = self.chart.version.as_deref();
        let answer = match (self.earlier(version), &self.chart.repo) {
            (Some(answer), _) => answer,
            (None, Some(_)) => self.by_index().await,
            (None, None) => self.helm.pull_address(version).await,
        };
        if self.shelf.get(&self.item(version)).is_none() {
            self.shelf.keep(self.item(version), &answer);
        }
        let archive = answer.clone()?.write(self.helm.folder);
        let archive = archive.map_err(failed("write to", self.helm.folder))?;
        // Another chart may ask for the version that this range led to.
        if let Some(found) = Subchart::at(&archive) {
            self.shelf.keep(self.item(Some(&found.version)), &answer);
        }
        Ok(archive)
    }

    async fn by_index(&mut self) -> Answer {
        let (name, version) = (&self.chart.reference, self.chart.version.as_deref());
        let repository = self.helm.repository()?;
        if let Some(index) = self.shelf.get(&Item::Index) {
            repository.set_index(&index?.content)?;
        } else {
            let index = self.helm.update(&repository).await;
            self.shelf.keep(Item::Index, &index);
            index?;
        }
        // This range may lead to a version that another has brought.
        if let Some(range) = version.filter(|_| self.shelf.has_a_version_of(name))
            && let Some(newest) = self.helm.resolve(&repository, name, range).await
            && let Some(answer) = self.earlier(Some(&newest))
        {
            return answer;
        }
        self.helm.pull_listed(&repository, name, version).await
    }

    fn earlier(&self, version: Option<&str>) -> Option<Answer> {
        let answer = self.shelf.get(&self.item(version))?;
        let mut what = without_login(&self.chart.reference);
        what.extend(version.map(|it| format!(" {it}")));
        self.helm.fetcher.runner.recorder.notice(match answer {
            Ok(_) => format!("{what} was fetched earlier in this run."),
            Err(_) => format!("{what} could not be fetched earlier in this run."),
        });
        Some(answer)
    }

    fn item(&self, version: Option<&str>) -> Item {
        // Without a repository, the source is the chart's own address.
        let name = self.chart.repo.as_ref().map(|_| &self.chart.reference);
        Item::Chart {
            name: name.cloned().unwrap_or_default(),
            version: version.map(str::to_owned),
        }
    }
}
