//! `logs` and `http`: the checks that are polled, since no watch can serve them.

use std::time::{Duration, Instant};

use super::session::Session;
use crate::api::{ApiError, HttpRequest, LogSource, Mirror};
use crate::check::{self, CheckError, pods};
use crate::model::{Snapshot, Verdict};
use crate::process::clean_text;
use crate::scenario::{Check, HttpCheck, LogsCheck};

const POLL_INTERVAL: Duration = Duration::from_millis(250);

pub(super) async fn poll(
    session: &Session<'_>,
    check: &Check,
    probe: impl AsyncFn() -> Result<Verdict, CheckError>,
) -> Verdict {
    if !session.runs_containers() {
        let provider = session.config.choice.provider;
        return Verdict::unknown(format!(
            "no container runs on the {provider} provider; set `cluster.containers: true`, and walk it on kind"
        ));
    }
    let started = Instant::now();
    loop {
        let verdict = match probe().await {
            Err(invalid @ CheckError::Invalid(_)) => return invalid.into(),
            answer => answer.unwrap_or_else(Verdict::from),
        };
        if verdict.is_true() || started.elapsed() >= check.timeout() {
            return verdict;
        }
        tokio::time::sleep(POLL_INTERVAL).await;
    }
}

pub(super) async fn read_logs(mirror: &Mirror, check: &LogsCheck) -> Result<Verdict, CheckError> {
    let pods = pods::pods_of(&check.object, &read_pods(mirror, &check.object.kind).await?)?;
    let container = check.container.as_ref();
    let (mut text, mut is_truncated) = (String::new(), false);
    for pod in &pods {
        let mut sources = LogSource::all_of(pod);
        sources.retain(|source| container.is_none_or(|name| *name == source.container));
        // Otherwise `lacks` would pass on a log that was never written.
        if sources.is_empty() {
            let named = container.map_or(String::new(), |name| format!(" named {name}"));
            let why = format!("no container{named} has started in {}", pod.id);
            return Err(CheckError::Missing(why));
        }
        for source in sources {
            let log = mirror.api().log(&source).await.map_err(unreadable)?;
            is_truncated |= LogSource::is_truncated(&log);
            text.extend(clean_text(&log).lines().flat_map(|line| [line, "\n"]));
        }
    }
    Ok(check::text::judge(&check.text, &text, is_truncated))
}

pub(super) async fn request(mirror: &Mirror, check: &HttpCheck) -> Result<Verdict, CheckError> {
    let (pod, port) = pods::endpoint(check, &read_pods(mirror, &check.object.kind).await?)?;
    let request = HttpRequest {
        port,
        method: &check.method,
        path: &check.path,
        body: check.body.as_deref().unwrap_or_default(),
    };
    let reply = mirror.api().call_pod(&pod, &request).await;
    Ok(match reply.map_err(unreadable)? {
        Ok(reply) => pods::judge_reply(check, reply.status().as_u16(), reply.body()),
        Err(why) => Verdict::new(
            false,
            format!("{} did not answer on port {port}: {why}", pod.id),
        ),
    })
}

/// A fresh read of pods, and of the kind of object that selects them.
async fn read_pods(mirror: &Mirror, kind: &str) -> Result<Snapshot, CheckError> {
    mirror.sync_kinds(&["pod", kind]).await.map_err(unreadable)
}

fn unreadable(error: ApiError) -> CheckError {
    CheckError::Unreadable(error.to_string())
}
