//! Commands that fetch while they render: Kustomize its remote bases, and Helm a schema's references.

use std::path::Path;
use std::time::Duration;

use tokio::time::Instant;

use crate::complaint::{self, Complaint, Outage};
use crate::deploy::ActionContext;
use crate::outage::outlast;
use crate::package::{ActionError, Result};
use crate::process::{Cmd, Finished};
use crate::record::Exit;
use crate::tools::{ToolError, download};

/// Only a server makes a build take this long.
const KUSTOMIZE_TIMEOUT: Duration = Duration::from_secs(180);

impl ActionContext<'_> {
    /// Helm reads values and checks them against the schema before it changes anything, so it can run again.
    pub async fn run_helm(&self, cmd: Cmd, grace: Duration) -> Result<()> {
        let (earlier_output, first_try) = (self.output.borrow().text.len(), Instant::now());
        let attempt = || async {
            self.output.borrow_mut().text.truncate(earlier_output);
            // The tries that a server has spoilt take nothing from this one.
            let grace = grace + first_try.elapsed();
            let result = self.run_with_grace(cmd.clone(), grace).await;
            let outage = match &result {
                Err(ActionError::Exited { why, .. } | ActionError::Failed(why)) => {
                    outage_in_helm(why)
                }
                _ => None,
            };
            (result, outage)
        };
        match outlast(self.runner, attempt, |(_, outage)| outage.clone()).await {
            (Err(ActionError::Exited { why, .. } | ActionError::Failed(why)), Some(outage)) => {
                Err(ActionError::Network(format!("{outage}\n{why}")))
            }
            (result, _) => result,
        }
    }

    pub async fn run_kustomize(&self, cmd: Cmd) -> Result<()> {
        let (started, cmd) = (Instant::now(), cmd.default_dir(&self.files.working_dir));
        let cmd = cmd.timeout(KUSTOMIZE_TIMEOUT);
        let build = || {
            let outage = |it: &Result<_, _>| outage_in_kustomize(it.as_ref().ok()?);
            outlast(self.runner, || self.runner.run(&cmd), outage)
        };
        let mut finished = build().await?;
        if outage_in_kustomize(&finished).is_none()
            && let Some(url) = unexplained_url(&finished.output)
            && self.is_served(&url, &self.files.path("base.yaml")).await?
        {
            finished = build().await?;
        }
        // The wait for a server is no part of the step's time.
        self.deadline.borrow_mut().postpone(started.elapsed());
        if let Some(outage) = outage_in_kustomize(&finished) {
            let said = finished.describe();
            return Err(ActionError::Network(format!("{outage}\n{said}")));
        }
        let mut output = self.output.borrow_mut();
        output.add(&finished.output, finished.is_truncated);
        ActionError::check_exit(&finished)
    }

    async fn is_served(&self, url: &str, file: &Path) -> Result<bool> {
        match download(url, file, self.offline, self.runner).await {
            Err(error @ (ToolError::Outage { .. } | ToolError::Stopped)) => Err(error.into()),
            downloaded => Ok(downloaded.is_ok()),
        }
    }
}

fn outage_in_helm(output: &str) -> Option<Outage> {
    complaint::parse(output)
        .into_iter()
        .find_map(|it| match it {
            Complaint::Outage(outage) => Some(outage),
            _ => None,
        })
}

/// Kustomize quotes the files that it cannot read, and those may hold any words.
fn outage_in_kustomize(finished: &Finished) -> Option<Outage> {
    let has_fetched = complaint::parse(&finished.output).contains(&Complaint::RemoteBase);
    let may_be_outage = match finished.exit {
        Exit::Code(code) => code != 0 && has_fetched,
        _ => true,
    };
    Outage::of_command(finished, "The server of a remote base").filter(|_| may_be_outage)
}

/// Kustomize tells only what Git said of it.
fn unexplained_url(output: &str) -> Option<String> {
    complaint::parse(output)
        .into_iter()
        .find_map(|it| match it {
            Complaint::TakenForRepository(url) => Some(url),
            _ => None,
        })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_what_helm_fetches_can_have_an_outage() {
        let schema = "app:\nfailing loading \"https://s.test/a.json\": HTTP request to https://s.test/a.json returned status 503 (Service Unavailable)";
        assert_eq!(outage_in_helm(schema).unwrap().server, "https://s.test");
        let webhook = "failed calling webhook: Post \"https://hook.default.svc:443\": dial tcp 10.0.0.1:443: connect: connection refused";
        assert_eq!(outage_in_helm(webhook), None);
    }
}
