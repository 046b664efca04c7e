//! After a failure, saves what a person would look at first. It is masked, and never fails a walk.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use k8s_openapi::api::core::v1::ContainerState;
use serde_json::Value;

use super::pod_logs::PodLog;
use crate::cluster::Cluster;
use crate::kube::{Id, Object, Readiness, Snapshot, is_noise, or_empty, readiness, text};
use crate::record::{Event, Recorder};

const FOLDER: &str = "diagnostics";

pub async fn collect(
    cluster: &Cluster,
    now: Option<&Snapshot>,
    logs: &[PodLog],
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
    if let Some(now) = now {
        save("events.txt".into(), &events(now));
        save("not-ready.txt".into(), &not_ready(now));
    }
    for PodLog { source, text, .. } in logs {
        let name = [&*source.namespace, &source.pod, &source.container].join("_");
        let run = if source.previous { "_previous" } else { "" };
        save(format!("{name}{run}.log"), text);
    }
    let logs = runner.stop.run_until_cancelled(cluster.save_logs(&folder));
    files.extend(logs.await.into_iter().flatten());
    let names = files.iter().filter_map(|path| path.file_name());
    let files: Vec<String> = names.map(|name| name.display().to_string()).collect();
    if !files.is_empty() {
        runner.recorder.emit(Event::Diagnostics { files });
    }
}

/// Masks, in all that the walk has written so far, the secrets that it learnt only later.
pub fn scrub_all(recorder: &Recorder, walk_folder: &Path) {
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

fn events(now: &Snapshot) -> String {
    let mut events: Vec<_> = now.all("event").collect();
    events.sort_by_key(|event| event.resource_version);
    let line = |event: &Arc<Object>| {
        let (body, about) = (&event.body, &event.body["involvedObject"]);
        let created = text(&event.metadata()["creationTimestamp"]);
        let at = body["lastTimestamp"].as_str().unwrap_or(created);
        let kind = text(&about["kind"]).to_lowercase();
        let about = Id::new(&kind, about["namespace"].as_str(), text(&about["name"]));
        let [level, reason, message] = texts(body, ["type", "reason", "message"]);
        format!("{at} {level} {reason} {about}: {message}\n")
    };
    events.into_iter().map(line).collect()
}

/// State only: a pod's spec can hold secrets that no Secret does.
fn not_ready(now: &Snapshot) -> String {
    let mut lines = Vec::new();
    let objects = now.objects();
    for object in objects.filter(|object| !is_noise(object) || object.id.kind() == "pod") {
        let (Readiness::Pending(why) | Readiness::Failed(why)) = readiness(object) else {
            continue;
        };
        lines.push(format!("{}: {why}", object.id));
        for condition in object.conditions() {
            let [kind, status, reason, message] =
                texts(condition, ["type", "status", "reason", "message"]);
            lines.push(format!("  {kind}={status} {reason} {message}"));
        }
        for status in object.container_statuses() {
            let (name, image, count) = (&status.name, &status.image, status.restart_count);
            lines.push(format!("  container {name} ({image}), restarts: {count}"));
            for (label, state) in [("now", &status.state), ("before", &status.last_state)] {
                let state = state.as_ref().and_then(describe_state);
                lines.extend(state.map(|state| format!("    {label}: {state}")));
            }
        }
    }
    if lines.is_empty() {
        lines.push("Every object was ready.".to_owned());
    }
    lines.iter().flat_map(|it| [it.trim_end(), "\n"]).collect()
}

fn describe_state(state: &ContainerState) -> Option<String> {
    let (state, details) = match (&state.terminated, &state.waiting) {
        (Some(it), _) => {
            let state = format!("terminated with exit code {}", it.exit_code);
            (state, [&it.reason, &it.message])
        }
        (_, Some(it)) => ("waiting".into(), [&it.reason, &it.message]),
        _ => return state.running.as_ref().map(|_| "running".into()),
    };
    Some(format!("{state} {}", details.map(or_empty).join(" ")))
}

fn texts<'a, const N: usize>(value: &'a Value, keys: [&str; N]) -> [&'a str; N] {
    keys.map(|key| text(&value[key]))
}
