//! Records which hooks run, and reads their containers' logs.

use std::collections::HashSet;
use std::time::Duration;

use futures::StreamExt;
use futures::future::LocalBoxFuture;
use futures::stream::FuturesUnordered;
use tokio_util::sync::CancellationToken;

use crate::api::{Follower, LogPart, LogSource};
use crate::deploy::{DeployContext, HOOK_LOG_TIMEOUT, Target};
use crate::kube::{HookOutcome, HookRun, HookTracker, Id, Object};
use crate::process::clean_text;
use crate::record::{Event, HookEvent};
use crate::walk::session::Session;

/// How long to go on reading the log of a hook that is still running when the action ends.
const RUNNING_HOOK_LOG_TIMEOUT: Duration = Duration::from_millis(500);

struct HookLog {
    hook: Id,
    container: String,
    bytes: Vec<u8>,
    failure: Option<String>,
}

pub(super) struct HookMonitor<'a> {
    session: &'a Session<'a>,
    ctx: &'a DeployContext<'a>,
    package: &'a str,
    follower: Follower<'a>,
    hooks: HookTracker,
    /// Positions in the tracker's runs.
    emitted: HashSet<usize>,
    /// A pod's UID, a container's name, and its restart count.
    followed: HashSet<(String, String, Option<i32>)>,
    logs: FuturesUnordered<LocalBoxFuture<'a, HookLog>>,
    stop_reading: CancellationToken,
    /// Each log that was read, with its hook.
    printed: Vec<(Id, String)>,
}

impl<'a> HookMonitor<'a> {
    pub fn new(
        session: &'a Session,
        ctx: &'a DeployContext,
        target: &'a Target,
        hooks: HookTracker,
    ) -> Self {
        Self {
            session,
            ctx,
            package: &target.rendered.key,
            follower: session.mirror.follow(),
            hooks,
            emitted: HashSet::new(),
            followed: HashSet::new(),
            logs: FuturesUnordered::new(),
            stop_reading: CancellationToken::new(),
            printed: Vec::new(),
        }
    }

    /// Returns what each container of a hook that failed printed.
    pub async fn watch(mut self, ended: &CancellationToken) -> Vec<(Id, String)> {
        loop {
            tokio::select! {
                biased;
                Some(log) = self.logs.next() => self.emit_log(log),
                () = ended.cancelled() => break,
                () = self.follower.changed() => self.read_journal(),
            }
            if self.logs.is_empty() {
                self.ctx.logs_read_to.send_replace(self.follower.position());
            }
        }
        if self.session.stop().is_cancelled() {
            return Vec::new();
        }
        self.finish().await;
        self.printed
    }

    async fn finish(&mut self) {
        // If this fails, so does the step's inventory, which says why.
        let _ = self.session.mirror.sync_kinds(&["job", "pod"]).await;
        self.read_journal();
        let is_running = |run: &HookRun| run.outcome == HookOutcome::Unfinished;
        let timeout = match self.hooks.runs.iter().any(is_running) {
            true => RUNNING_HOOK_LOG_TIMEOUT,
            false => HOOK_LOG_TIMEOUT,
        };
        let mut timeout = std::pin::pin!(tokio::time::sleep(timeout));
        loop {
            tokio::select! {
                log = self.logs.next() => match log {
                    Some(log) => self.emit_log(log),
                    None => break,
                },
                () = &mut timeout, if !self.stop_reading.is_cancelled() => self.stop_reading.cancel(),
            }
        }
        self.emit_runs(|_| true);
        let runs = self.hooks.runs.iter();
        let failed = runs.filter(|run| run.outcome == HookOutcome::Failed);
        let failed = Vec::from_iter(failed.map(|run| &run.object.id));
        self.printed.retain(|(hook, _)| failed.contains(&hook));
    }

    fn read_journal(&mut self) {
        for entry in self.follower.unread() {
            self.hooks.observe(&entry);
            if let Some(pod) = entry.delta.object()
                && pod.id.kind() == "pod"
                && self.session.runs_containers()
            {
                self.follow_logs(pod);
            }
        }
        self.emit_runs(|run| run.outcome != HookOutcome::Unfinished);
    }

    fn emit_runs(&mut self, is_due: impl Fn(&HookRun) -> bool) {
        for (position, run) in self.hooks.runs.iter().enumerate() {
            if is_due(run) && self.emitted.insert(position) {
                let mut outcome = run.outcome;
                if outcome == HookOutcome::Completed && !self.session.runs_containers() {
                    outcome = HookOutcome::Simulated;
                }
                self.session.emit(Event::Hook(HookEvent {
                    package: self.package.to_owned(),
                    phase: run.phase,
                    id: run.object.id.clone(),
                    outcome,
                }));
            }
        }
    }

    /// A log is followed from its container's start, since the pod may be deleted as soon as it ends.
    fn follow_logs(&mut self, pod: &Object) {
        let Some(run) = self.hooks.runs.iter().find(|run| run.includes(pod)) else {
            return;
        };
        for source in LogSource::all_of(pod) {
            let status = pod.container_status(&source.container);
            let restarts = status.map(|status| status.restart_count);
            let key = (pod.uid().to_owned(), source.container.clone(), restarts);
            if source.previous || !self.followed.insert(key) {
                continue;
            }
            let (api, stop) = (self.session.mirror.api(), self.stop_reading.clone());
            let hook = run.object.id.clone();
            self.logs.push(Box::pin(async move {
                let mut bytes = Vec::new();
                let read = api.read_log(&source, LogPart::ToItsEnd, |more| bytes.extend(more));
                let failure = stop.run_until_cancelled(read).await.and_then(Result::err);
                HookLog {
                    hook,
                    container: source.container,
                    bytes,
                    failure: failure.map(|error| error.to_string()),
                }
            }));
        }
    }

    fn emit_log(&mut self, log: HookLog) {
        let (hook, text) = (log.hook, clean_text(&log.bytes));
        let is_truncated = log.failure.is_some() || LogSource::is_truncated(&log.bytes);
        let output = &self.ctx.commands.output;
        output.borrow_mut().add(&text, is_truncated);
        self.printed.push((hook.clone(), text.clone()));
        if let Some(failure) = &log.failure {
            let notice = format!("The log of {hook} could not be read to its end: {failure}.");
            self.session.recorder().notice(notice);
        }
        if log.failure.is_none() || !text.is_empty() {
            self.session.emit(Event::HookLog {
                hook,
                container: log.container,
                text,
            });
        }
    }
}
