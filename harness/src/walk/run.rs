//! A walk's record, from its first line to the reports.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Instant;

use tokio_util::sync::CancellationToken;

use super::explain::diagnostics;
use super::failure::{WalkFailure, conclusion};
use super::{
    RunConfig, Turn, WalkError, folder, masking, outline, sequence, skip_reason, write_reports,
};
use crate::cluster::default_kubeconfig_sha256;
use crate::record::{self, EarlierTry, Entry, Event, Observer, Recorder, Status};
use crate::report;
use crate::scenario::Plan;

pub struct Walked {
    pub folder: PathBuf,
    pub walk: report::Walk,
    /// The record or a report is not all on disk. The walk's problem says why.
    pub has_write_failure: bool,
}

/// What a walk inherits when it takes the place of earlier tries.
pub struct Replacement {
    pub folder: PathBuf,
    pub tries: Vec<EarlierTry>,
    /// As the first try has it, so that an index or a diff takes this one for its repeat.
    pub given: Vec<String>,
}

/// On `stop`, the walk tears down and ends as interrupted. An error means that nothing was started.
pub async fn run(
    plan: &Plan,
    config: &RunConfig,
    turn: &Turn,
    replacement: Option<Replacement>,
    observer: Arc<dyn Observer>,
    stop: CancellationToken,
) -> Result<Walked, WalkError> {
    let started = Instant::now();
    let mut info = outline::of(plan, config);
    let folder = match replacement {
        Some(earlier) => {
            (info.earlier_tries, info.given) = (earlier.tries, earlier.given);
            earlier.folder
        }
        None => folder::create(&config.out, &plan.name)?,
    };
    if config.hides_reports_from_git {
        let file = folder.join(".gitignore");
        std::fs::write(&file, "*\n").map_err(WalkError::writing(&file))?;
    }
    let path = folder.join(record::FILE_NAME);
    let live_log = Arc::new(folder::LiveLog::create(&folder)?);
    let recorder = Recorder::create(&path, vec![live_log.clone(), observer])
        .map_err(WalkError::writing(&path))?;
    masking::learn(plan, &recorder);
    recorder.emit(Event::WalkStarted(info));
    recorder.emit(Event::ProviderChosen {
        provider: config.choice.provider,
        reason: config.choice.reason.clone(),
    });

    let walked = if let Some(failure) = recorder.failure() {
        Err(WalkFailure::unwritten(failure))
    } else if let Some(reason) = skip_reason(plan, config.choice.provider) {
        Err(WalkFailure::new(Status::Skipped, reason.to_string()))
    } else {
        let before = default_kubeconfig_sha256();
        let walked = sequence::run(plan, config, turn, &folder, &recorder, &stop).await;
        let after = default_kubeconfig_sha256();
        recorder.emit(Event::DefaultKubeconfig { before, after });
        walked
    };
    diagnostics::scrub_all(&recorder, &folder);
    let entries = match (record::read(&path), recorder.failure()) {
        (Ok(entries), None) => entries,
        _ => {
            let in_memory = live_log.take();
            let masked = in_memory.iter().filter_map(|entry| recorder.masked(entry));
            masked.collect()
        }
    };
    finish(walked, started, entries, &recorder, folder)
}

/// The reports are written before the record's last line, so that a walk which lacks either never passes.
fn finish(
    walked: Result<(), WalkFailure>,
    started: Instant,
    entries: Vec<Entry>,
    recorder: &Recorder,
    folder: PathBuf,
) -> Result<Walked, WalkError> {
    let with_end = |write_failure: &Option<String>| {
        let is_told = walked.as_ref().is_err_and(|it| it.tells_of_write_failure);
        let untold = write_failure.as_ref().filter(|_| !is_told);
        let written = untold.map_or(Ok(()), |why| Err(WalkFailure::error(why)));
        let outcome = WalkFailure::both(walked.clone(), written);
        let end = Recorder::stamp(Event::WalkEnded(conclusion(outcome, started)));
        let mut entries = entries.clone();
        entries.extend(recorder.masked(&end));
        (end, entries)
    };
    let mut write_failure = recorder.failure();
    let (end, whole) = with_end(&write_failure);
    let written = write_reports(&folder, &whole);
    if written.is_ok() {
        recorder.append(&end);
    }
    let walk = match written {
        Ok(walk) if recorder.failure() == write_failure => walk,
        written => {
            write_failure = recorder.failure().or(written.err().map(|e| e.to_string()));
            let (end, whole) = with_end(&write_failure);
            recorder.append(&end);
            write_reports(&folder, &whole)
                .or_else(|error| report::Walk::from_entries(&whole).ok_or(error))?
        }
    };
    Ok(Walked {
        folder,
        walk,
        has_write_failure: write_failure.is_some(),
    })
}
