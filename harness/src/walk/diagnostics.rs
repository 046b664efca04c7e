//! After a failure, saves what a person would look at first. It is masked, and never fails a walk.

use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use crate::api::{LogSource, Mirror};
use crate::cluster::Cluster;
use crate::model::{Event, Object, Readiness, Snapshot, is_noise, items, readiness, text};
use crate::process::clean_text;
use crate::record::Recorder;

const FOLDER: &str = "diagnostics";
const MAX_PODS: usize = 30;
const POD_LOGS_TIMEOUT: Duration = Duration::from_secs(20);

pub(super) async fn collect(
    cluster: &Cluster,
    mirror: Option<&Mirror>,
    has_logs: bool,
    walk_folder: &Path,
) {
    let (runner, folder) = (&cluster.runner, walk_folder.join(FOLDER));
    runner.recorder.waiting("diagnostics");
    let mut files: Vec<PathBuf> = Vec::new();
    let mut save = |name: String, content: &str| {
        let path = folder.join(name);
        let written = std::fs::create_dir_all(&folder)
            .and_then(|()| std::fs::write(&path, runner.recorder.mask(content)));
        files.extend(written.is_ok().then_some(path));
    };
    let from_the_api = async {
        let Some(mirror) = mirror else { return };
        let now = mirror.now();
        save("events.txt".into(), &events(&now));
        save("not-ready.txt".into(), &not_ready(&now));
        for pod in now
            .all("pod")
            .filter(|pod| has_logs && is_unhealthy(pod))
            .take(MAX_PODS)
        {
            for source in LogSource::all_of(pod) {
                if let Ok(log) = mirror.api().log(&source).await {
                    let (namespace, pod, container) =
                        (&source.namespace, &source.pod, &source.container);
                    let run = if source.previous { "_previous" } else { "" };
                    save(
                        format!("{namespace}_{pod}_{container}{run}.log"),
                        &clean_text(&log),
                    );
                }
            }
        }
    };
    let both = async {
        tokio::join!(
            tokio::time::timeout(POD_LOGS_TIMEOUT, from_the_api),
            cluster.save_logs(&folder)
        )
        .1
    };
    let logs = runner.stop.run_until_cancelled(both).await;
    files.extend(logs.unwrap_or_default());
    let files: Vec<String> = files
        .iter()
        .filter_map(|path| Some(path.file_name()?.display().to_string()))
        .collect();
    if !files.is_empty() {
        runner.recorder.emit(Event::Diagnostics { files });
    }
}

/// Masks, in all that the walk has written so far, the secrets that it learnt only later.
pub(super) fn scrub_all(recorder: &Recorder, walk_folder: &Path) {
    recorder.scrub();
    let files = walk_folder.join(FOLDER).read_dir().into_iter().flatten();
    for path in files.flatten().map(|file| file.path()) {
        let Ok(text) = std::fs::read_to_string(&path) else {
            continue;
        };
        let masked = recorder.mask(&text);
        if masked != text && std::fs::write(&path, masked).is_err() {
            let _ = std::fs::remove_file(&path);
        }
    }
}

fn is_unhealthy(pod: &Arc<Object>) -> bool {
    readiness(pod) != Readiness::Ready
        || pod
            .container_statuses()
            .any(|status| status["restartCount"].as_i64() > Some(0))
}

fn events(now: &Snapshot) -> String {
    let mut events: Vec<_> = now.all("event").collect();
    events.sort_by_key(|event| event.resource_version);
    let mut lines = String::new();
    for event in events {
        let (body, about) = (&event.body, &event.body["involvedObject"]);
        let at = body["lastTimestamp"]
            .as_str()
            .unwrap_or(text(&event.metadata()["creationTimestamp"]));
        let about = crate::model::Id::new(
            &text(&about["kind"]).to_lowercase(),
            about["namespace"].as_str(),
            text(&about["name"]),
        );
        let _ = writeln!(
            lines,
            "{at} {} {} {about}: {}",
            text(&body["type"]),
            text(&body["reason"]),
            text(&body["message"])
        );
    }
    lines
}

/// State only: a pod's spec can hold secrets that no Secret does.
fn not_ready(now: &Snapshot) -> String {
    let mut lines = String::new();
    for object in now
        .objects()
        .filter(|object| !is_noise(object) || object.id.kind() == "pod")
    {
        let (Readiness::Pending(why) | Readiness::Failed(why)) = readiness(object) else {
            continue;
        };
        let _ = writeln!(lines, "{}: {why}", object.id);
        for condition in items(&object.status()["conditions"]) {
            let [kind, status, reason, message] =
                ["type", "status", "reason", "message"].map(|key| text(&condition[key]));
            let _ = writeln!(
                lines,
                "{}",
                format!("  {kind}={status} {reason} {message}").trim_end()
            );
        }
        for status in object.container_statuses() {
            let _ = writeln!(
                lines,
                "  container {} ({}), restarts: {}",
                text(&status["name"]),
                text(&status["image"]),
                status["restartCount"]
            );
            for (label, states) in [("now", &status["state"]), ("before", &status["lastState"])] {
                for (state, details) in states.as_object().into_iter().flatten() {
                    let code = details["exitCode"]
                        .as_i64()
                        .map(|code| format!(" with exit code {code}"))
                        .unwrap_or_default();
                    let line = format!(
                        "    {label}: {state}{code} {} {}",
                        text(&details["reason"]),
                        text(&details["message"])
                    );
                    let _ = writeln!(lines, "{}", line.trim_end());
                }
            }
        }
    }
    if lines.is_empty() {
        "Every object was ready.\n".to_owned()
    } else {
        lines
    }
}
