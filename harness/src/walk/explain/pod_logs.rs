//! Reads the logs that may explain a failure: those of the walk's own pods, and of any that is unhealthy.

use std::sync::Arc;
use std::time::Duration;

use chrono::{DateTime, Utc};
use futures::{StreamExt, stream};

use crate::api::{LogPart, LogSource};
use crate::finding::ContainerLog;
use crate::kube::{Object, Readiness, Snapshot, readiness};
use crate::process::clean_text;
use crate::walk::session::Session;

const MAX_PODS: usize = 40;
const MAX_BYTES: usize = 512 << 10;
/// What is kept of each line, once a log is over its limit.
const MAX_LINE_BYTES: usize = 16 << 10;
const READS_AT_ONCE: usize = 6;
const TIMEOUT: Duration = Duration::from_secs(20);

/// The end of one run of a container. It is masked.
pub struct PodLog {
    pub pod: Arc<Object>,
    pub source: LogSource,
    pub text: String,
    /// The part that the step's time saw. Empty for the cluster's own pods.
    pub recent: String,
}

/// `first` is the cluster before any step. A log that cannot be read in time is left out.
pub async fn read(session: &Session<'_>, first: &Snapshot, since: DateTime<Utc>) -> Vec<PodLog> {
    read_of(|_| true, session, first, since).await
}

async fn read_of(
    is_wanted: fn(&Object) -> bool,
    session: &Session<'_>,
    first: &Snapshot,
    since: DateTime<Utc>,
) -> Vec<PodLog> {
    let now = session.mirror.now();
    let is_the_walks =
        |pod: &Arc<Object>| now.owner_chain(pod).all(|it| first.get(&it.id).is_none());
    let mut pods = Vec::from_iter(now.all("pod"));
    pods.retain(|pod| is_wanted(pod) && (is_the_walks(pod) || is_unhealthy(pod)));
    // Where there are too many, one pod of each workload comes before any second one.
    let mut seen = std::collections::HashSet::new();
    pods.sort_by_key(|pod| !is_unhealthy(pod));
    pods.sort_by_cached_key(|pod| !seen.insert(now.owner_chain(pod).last().map(|it| &it.id)));
    let sources = pods.into_iter().take(MAX_PODS);
    let sources =
        sources.flat_map(|pod| LogSource::all_of(pod).into_iter().map(move |it| (pod, it)));
    // Masked before it is cut, so that no secret is halved.
    let kept = |log: &str| within_limit(session.recorder().mask(log));
    let read = async |(pod, source): (&Arc<Object>, LogSource)| {
        let bytes = session.mirror.api().log(&source, LogPart::DatedTail).await;
        let (text, start) = undated(&clean_text(&bytes.ok()?), since);
        let recent = is_the_walks(pod).then(|| &text[start..]);
        let [text, recent] = [&text, recent.unwrap_or_default()].map(kept);
        Some(PodLog {
            pod: pod.clone(),
            source,
            text,
            recent,
        })
    };
    let logs = stream::iter(sources).map(read).buffered(READS_AT_ONCE);
    let in_time = logs.take_until(tokio::time::sleep(TIMEOUT));
    let logs = in_time.filter_map(std::future::ready).collect();
    let logs = session.stop().run_until_cancelled(logs).await;
    logs.unwrap_or_default()
}

/// The same for the rules, which need them only to explain a crash.
pub async fn of_crashes(
    session: &Session<'_>,
    before: &Snapshot,
    since: DateTime<Utc>,
) -> Vec<ContainerLog> {
    if !session.runs_containers() {
        return Vec::new();
    }
    // The rules look a moment later, when a container that is up now may be down again.
    let logs = read_of(is_unhealthy, session, before, since).await;
    let logs = logs.into_iter().map(|it| ContainerLog {
        pod: it.pod.id.clone(),
        container: it.source.container,
        text: it.text,
    });
    logs.collect()
}

fn is_unhealthy(pod: &Object) -> bool {
    readiness(pod) != Readiness::Ready || pod.restarts() > 0
}

/// The log as the container wrote it, and where its lines from `since` on begin.
fn undated(log: &str, since: DateTime<Utc>) -> (String, usize) {
    let (mut text, mut recent) = (String::new(), None);
    for line in log.lines() {
        let (at, rest) = line.split_once(' ').unwrap_or_default();
        let at = at.parse::<DateTime<Utc>>();
        if at.is_ok_and(|at| at >= since) {
            recent.get_or_insert(text.len());
        }
        text.extend([at.map_or(line, |_| rest), "\n"]);
    }
    let recent = recent.unwrap_or(text.len());
    (text, recent)
}

/// Long lines are cut first, so that one of them does not push all others out.
fn within_limit(log: String) -> String {
    if log.len() <= MAX_BYTES {
        return log;
    }
    let shorten = |line: &str| match line.split_at(line.floor_char_boundary(MAX_LINE_BYTES)) {
        (whole, "") => format!("{whole}\n"),
        (start, rest) => format!("{start}... ({} more bytes)\n", rest.len()),
    };
    let log = String::from_iter(log.lines().map(shorten));
    let Some(excess) = log.len().checked_sub(MAX_BYTES) else {
        return log;
    };
    let tail = log[log.ceil_char_boundary(excess)..].split_once('\n');
    tail.map_or("", |(_, whole_lines)| whole_lines).to_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_steps_part_begins_at_its_first_line() {
        let log = "2026-01-01T00:00:01.5Z old\n2026-01-01T00:00:02.000000001Z new one\nno date\n";
        let (text, recent) = undated(log, "2026-01-01T00:00:02Z".parse().unwrap());
        assert_eq!(text.split_at(recent), ("old\n", "new one\nno date\n"));
    }

    #[test]
    fn a_last_line_over_the_limit_is_cut_and_leaves_the_others() {
        let kept = within_limit(format!("first\n{}\n", "é".repeat(MAX_BYTES)));
        let start = "é".repeat(MAX_LINE_BYTES / 2);
        assert_eq!(kept, format!("first\n{start}... (1032192 more bytes)\n"));
    }

    #[test]
    fn a_long_log_keeps_its_last_whole_lines() {
        let log = "é line\n".repeat(MAX_BYTES) + "last\n";
        let kept = within_limit(log);
        assert!(
            kept.len() <= MAX_BYTES && kept.starts_with("é line\n") && kept.ends_with("last\n")
        );
    }
}
