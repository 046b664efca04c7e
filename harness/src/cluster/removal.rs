//! Removes a registered cluster: at the end of its walk, or later if the walk was killed.

use std::path::Path;
use std::time::Duration;

use futures::future::join_all;

use super::marker::{self, NONE_LEFT};
use super::registry::{self, Registration};
use super::{ClusterError, providers, scratch};
use crate::process::Runner;
use crate::record::Teardown;
use crate::tools::Home;

const REMOVAL_TIMEOUT: Duration = Duration::from_secs(180);

/// Removes the clusters whose owners are dead. One that another `clean` is removing is left to it.
pub async fn clean(
    home: &Home,
    include_kept: bool,
    runner: &Runner,
) -> Result<Vec<Teardown>, ClusterError> {
    let files = registry::files(home.path())?;
    let cleaned = files.iter().map(|f| clean_one(f, include_kept, runner));
    Ok(join_all(cleaned).await.into_iter().flatten().collect())
}

pub(super) async fn clean_one(
    path: &Path,
    include_kept: bool,
    runner: &Runner,
) -> Option<Teardown> {
    let registration = match Registration::adopt(path) {
        Ok(adopted) => adopted.filter(|adopted| include_kept || !adopted.entry().kept)?,
        Err(error) => {
            return Some(Teardown::Failed {
                cluster: path.file_stem()?.display().to_string(),
                problem: error.to_string(),
            });
        }
    };
    let mut runner = runner.clone();
    if let Some(engine) = &registration.entry().engine {
        engine.apply_to(&mut runner.env);
    }
    Some(remove(registration, &runner).await)
}

/// The registration is removed last, so that whatever fails can be tried again.
pub async fn remove(registration: Registration, runner: &Runner) -> Teardown {
    let cluster = registration.entry().name.clone();
    let runner = runner.unstoppable();
    runner.recorder.waiting("the cluster to be removed");
    let removal = async {
        let entry = registration.entry();
        // First, so that a command that outlived its walk cannot add a node later.
        let killed = marker::kill_all(&entry.name, scratch::noted_groups(&entry.scratch)).await;
        let backend = providers::backend(entry.provider);
        let deleted = backend.delete(entry, &runner).await;
        // It holds credentials, so it is removed even if the rest failed.
        let scratch_removed = scratch::remove(&entry.scratch);
        let start = killed
            .and(deleted)?
            .map_or("No".into(), |proof| proof + "; no");
        scratch_removed?;
        registration.remove()?;
        Ok(format!(
            "{start} {NONE_LEFT}, and its scratch folder is gone."
        ))
    };
    let timed_out = || ClusterError::NotRemoved(format!("{cluster} was not removed in time"));
    let removed = tokio::time::timeout(REMOVAL_TIMEOUT, removal).await;
    match removed.unwrap_or_else(|_| Err(timed_out())) {
        Ok(proof) => Teardown::Removed { cluster, proof },
        Err(error) => Teardown::Failed {
            cluster,
            problem: error.to_string(),
        },
    }
}
