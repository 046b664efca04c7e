//! Removes a registered cluster, for its owner or after it.

use std::path::Path;
use std::time::Duration;

use futures::future::join_all;

use super::registry::{self, Registration};
use super::{ClusterError, kind, marker, scratch};
use crate::model::Teardown;
use crate::process::Runner;
use crate::tools::Home;

const REMOVED_WITHIN: Duration = Duration::from_secs(180);

/// Removes the clusters whose owners are dead. One that another `clean` is removing is left to it.
pub async fn clean(
    home: &Home,
    kept_too: bool,
    runner: &Runner,
) -> Result<Vec<Teardown>, ClusterError> {
    let files = registry::files(home.path())?;
    let cleaned = join_all(files.iter().map(|path| clean_one(path, kept_too, runner))).await;
    Ok(cleaned.into_iter().flatten().collect())
}

pub(super) async fn clean_one(path: &Path, kept_too: bool, runner: &Runner) -> Option<Teardown> {
    let registration = match Registration::adopt(path) {
        Ok(adopted) => adopted.filter(|adopted| kept_too || !adopted.entry().kept)?,
        Err(error) => {
            return Some(Teardown::Failed {
                cluster: path.file_stem()?.display().to_string(),
                problem: error.to_string(),
            });
        }
    };
    let mut runner = runner.clone();
    if let Some(engine) = &registration.entry().engine {
        engine.aim(&mut runner.env);
    }
    Some(remove(registration, &runner, false).await)
}

/// The registration goes last, so that whatever fails can be tried again.
pub async fn remove(registration: Registration, runner: &Runner, has_kind: bool) -> Teardown {
    let cluster = registration.entry().name.clone();
    let runner = runner.unstoppable();
    runner.recorder.waiting("the cluster to be removed");
    let removal = async {
        let entry = registration.entry();
        // First, so that a `kind create` that outlived its owner adds no node later.
        let killed = marker::kill_all(&entry.name).await;
        let deleted = match &entry.engine {
            Some(engine) => kind::delete(entry, engine.name(), &runner, has_kind).await,
            None => Ok(format!("No {}", marker::NONE_LEFT)),
        };
        // Credentials do not stay on disk, whatever else does.
        let wiped = scratch::remove(&entry.scratch);
        let proof = killed.and(deleted)?;
        wiped?;
        registration.remove()?;
        Ok(format!("{proof}, and its scratch folder is gone."))
    };
    let late = || ClusterError::Remains(format!("{cluster} was not removed in time"));
    let removed = tokio::time::timeout(REMOVED_WITHIN, removal).await;
    match removed.unwrap_or_else(|_| Err(late())) {
        Ok(proof) => Teardown::Removed { cluster, proof },
        Err(error) => Teardown::Failed {
            cluster,
            problem: error.to_string(),
        },
    }
}
