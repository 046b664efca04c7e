//! One `pull` of the engine's, with its progress, and again after a fault of the network.

use std::time::Duration;

use parking_lot::Mutex;
use tokio::time::Instant;

use super::ImageStore;
use super::progress::{Bytes, Progress};
use crate::cluster::ClusterError;
use crate::cluster::engine::EngineName;
use crate::complaint::Outage;
use crate::kube::{ImagePullError, ImageRef};
use crate::network::NetworkFault;
use crate::outage::outlast;
use crate::record::{Exit, Wait};

/// For a pull that advances.
const PULL_TIMEOUT: Duration = Duration::from_secs(60 * 60);
/// Docker tells of each 512 kB, and would wait for ever on a server that has gone silent.
const MAX_STALL: Duration = Duration::from_secs(120);
const PROGRESS_INTERVAL: Duration = Duration::from_millis(500);

/// Of any pull, since the engine lets only a few layers download at once.
static LAST_ADVANCE: Mutex<Option<Instant>> = Mutex::new(None);

pub struct Download<'a> {
    /// As the engine names it.
    pub name: &'a str,
    pub platform: Option<&'a str>,
    pub progress: &'a Mutex<Progress>,
}

#[derive(Clone)]
pub struct DownloadFailure {
    pub error: ImagePullError,
    /// The command and its last lines.
    pub account: String,
}

impl ImageStore<'_> {
    /// `None` if the engine has the image now.
    pub async fn download(
        &self,
        download: &Download<'_>,
    ) -> Result<Option<DownloadFailure>, ClusterError> {
        let outage =
            |tried: &Result<Option<DownloadFailure>, _>| match tried.as_ref().ok()?.as_ref()?.error
            {
                ImagePullError::Network(fault) => {
                    let server = ImageRef::new(download.name).server;
                    Some(Outage { fault, server })
                }
                _ => None,
            };
        outlast(
            &self.cluster.runner,
            || self.download_once(download),
            outage,
        )
        .await
    }

    pub(super) async fn download_once(
        &self,
        download: &Download<'_>,
    ) -> Result<Option<DownloadFailure>, ClusterError> {
        // Podman draws its progress on stderr, among its errors.
        let is_quiet = self.engine.name == EngineName::Podman;
        let pull = (self.cli.cmd(["pull"]).arg_if(is_quiet, "--quiet"))
            .args(download.platform.iter().flat_map(|it| ["--platform", it]))
            .args(["--", download.name])
            .timeout(PULL_TIMEOUT);
        let on_line = |line: &str| {
            if download.progress.lock().read(line) {
                *LAST_ADVANCE.lock() = Some(Instant::now());
            }
        };
        let finished = tokio::select! {
            finished = self.cluster.runner.run_on_terminal(&pull, on_line) => finished?,
            () = until_stalled(), if !is_quiet => return Ok(Some(DownloadFailure {
                error: ImagePullError::Network(NetworkFault::Timeout),
                account: format!("`{}` got nothing for {} s.", pull.line(), MAX_STALL.as_secs()),
            })),
        };
        let error = match finished.exit {
            Exit::Code(0) => return Ok(None),
            Exit::Stopped => return Err(ClusterError::Stopped),
            // A second hour would not help.
            Exit::TimedOut => ImagePullError::Other,
            _ => ImagePullError::of(&finished.output),
        };
        download.progress.lock().is_interrupted = true;
        let account = finished.describe();
        Ok(Some(DownloadFailure { error, account }))
    }

    /// Shows, while `work` runs, what `running` says is being pulled and how far that is.
    pub async fn showing_progress<T>(
        &self,
        work: impl Future<Output = T>,
        running: impl Fn() -> Option<(String, Bytes)>,
    ) -> T {
        let mut work = std::pin::pin!(work);
        loop {
            if let Ok(done) = tokio::time::timeout(PROGRESS_INTERVAL, &mut work).await {
                return done;
            }
            if let Some((what, Bytes { done, total })) = running() {
                let size =
                    (total > 0.0).then(|| format!(" [{:.1} of {:.1} MB]", done / 1e6, total / 1e6));
                let wait = Wait::from(format!("the pull of {what}"));
                let wait = wait.with_progress(size.unwrap_or_default());
                self.cluster.runner.recorder.waiting(wait);
            }
        }
    }
}

async fn until_stalled() {
    let started = Instant::now();
    let due = || {
        LAST_ADVANCE
            .lock()
            .map_or(started, |last| last.max(started))
            + MAX_STALL
    };
    while Instant::now() < due() {
        tokio::time::sleep_until(due()).await;
    }
}
