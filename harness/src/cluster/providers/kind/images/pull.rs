//! Pulls the pods' images into the engine, side by side and each once in a run.

use std::collections::BTreeMap;
use std::sync::Arc;

use futures::future::try_join_all;
use parking_lot::Mutex;
use tokio::sync::OnceCell;

use super::ImageStore;
use super::download::{Download, DownloadFailure};
use super::progress::{Bytes, Progress};
use crate::cluster::ClusterError;
use crate::kube::{ImagePullError, ImageRef};
use crate::wording::listed;

static PULLS: Mutex<BTreeMap<ImageRef, Arc<SharedPull>>> = Mutex::new(BTreeMap::new());

#[derive(Default)]
struct SharedPull {
    outcome: OnceCell<Outcome>,
    progress: Mutex<Progress>,
}

enum Outcome {
    Present,
    Failed(DownloadFailure),
    /// The engine still has the copy of an earlier run, which users could no longer pull.
    Withdrawn(DownloadFailure),
}

pub(super) struct FailedPull {
    pub image: ImageRef,
    pub failure: DownloadFailure,
    /// No earlier call has returned it.
    pub is_news: bool,
}

impl FailedPull {
    pub fn into_error(self) -> ClusterError {
        let (image, server) = (&self.image, &self.image.server);
        ClusterError::Boot {
            problem: format!("cannot pull {image}: {}", self.failure.account),
            remedy: match self.failure.error {
                ImagePullError::Network(fault) => fault.explain(server),
                _ => format!("Check the name in `cluster.images`, and your login to {server}."),
            },
        }
    }
}

pub(super) fn is_withdrawn(image: &ImageRef) -> bool {
    let pulls = PULLS.lock();
    let outcome = pulls.get(image).and_then(|pull| pull.outcome.get());
    matches!(outcome, Some(Outcome::Withdrawn(_)))
}

/// Lets the next pull of the image begin anew. It may have been pushed or built since, or the server be back.
pub fn forget_failed_pull(image: &ImageRef) {
    let has_failed = |pull: &SharedPull| {
        matches!(
            pull.outcome.get(),
            Some(Outcome::Failed(_) | Outcome::Withdrawn(_))
        )
    };
    PULLS
        .lock()
        .retain(|it, pull| it != image || !has_failed(pull));
}

impl ImageStore<'_> {
    /// Returns those that failed.
    pub(super) async fn pull_all(
        &self,
        images: &[ImageRef],
    ) -> Result<Vec<FailedPull>, ClusterError> {
        let pulls = try_join_all(Vec::from_iter(images.iter().map(|it| self.pull_once(it))));
        let failures = self.showing_progress(pulls, || running(images)).await?;
        Ok(failures.into_iter().flatten().collect())
    }

    async fn pull_once(&self, image: &ImageRef) -> Result<Option<FailedPull>, ClusterError> {
        let copy = self.inspect(image).await?;
        // A tag may have moved since an earlier run. Asking costs no layer.
        let may_be_stale = |copy| image.digest().is_none() && self.is_our_pull(copy);
        if copy
            .as_ref()
            .is_some_and(|it| self.cluster.offline || !may_be_stale(it))
        {
            return Ok(None);
        }
        let shared = Arc::clone(PULLS.lock().entry(image.clone()).or_default());
        let mut is_news = false;
        let outcome = shared.outcome.get_or_try_init(|| {
            is_news = true;
            self.pull(image, copy.is_some(), &shared.progress)
        });
        Ok(match outcome.await? {
            Outcome::Present => None,
            Outcome::Failed(failure) | Outcome::Withdrawn(failure) => Some(FailedPull {
                image: image.clone(),
                failure: failure.clone(),
                is_news,
            }),
        })
    }

    async fn pull(
        &self,
        image: &ImageRef,
        has_copy: bool,
        progress: &Mutex<Progress>,
    ) -> Result<Outcome, ClusterError> {
        let download = Download {
            name: &self.engine.name.image_name(image),
            platform: None,
            progress,
        };
        let failure = match has_copy {
            true => self.download_once(&download).await?,
            false => self.download(&download).await?,
        };
        let Some(failure) = failure else {
            if let Some(pulled) = self.inspect(image).await? {
                self.note_our_pull(&pulled)?;
            }
            return Ok(Outcome::Present);
        };
        Ok(match failure.error {
            _ if !has_copy => Outcome::Failed(failure),
            ImagePullError::NotFound | ImagePullError::Denied => Outcome::Withdrawn(failure),
            _ => {
                let text = format!(
                    "Whether the tag of {image} has moved is not known, so the copy of an earlier run is used."
                );
                self.cluster.runner.recorder.notice(text);
                Outcome::Present
            }
        })
    }
}

fn running(images: &[ImageRef]) -> Option<(String, Bytes)> {
    let pulls = PULLS.lock();
    let own = Vec::from_iter(
        images
            .iter()
            .filter_map(|image| Some((image, pulls.get(image)?))),
    );
    let running = own
        .iter()
        .filter(|(_, pull)| !pull.outcome.initialized() && !pull.progress.lock().is_interrupted);
    let names = Vec::from_iter(running.map(|(image, _)| image));
    let bytes = own.iter().map(|(_, it)| it.progress.lock().bytes()).sum();
    (!names.is_empty()).then(|| (listed(&names, 1), bytes))
}
