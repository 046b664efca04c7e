//! Watches the cluster while an action runs: hooks, their logs, and pods that cannot start.

use std::collections::{HashMap, HashSet};
use std::time::{Duration, Instant};

use futures::StreamExt;
use futures::future::LocalBoxFuture;
use futures::stream::FuturesUnordered;
use tokio_util::sync::CancellationToken;

use crate::api::{Follower, LogSource};
use crate::model::{Event, HookOutcome, HookRun, HookTracker, Id, Object, start_failures};
use crate::package::{ActionContext, Intent, LOG_OF_A_FINISHED_HOOK};
use crate::process::clean_text;

const LOOK_FOR_TROUBLE_EVERY: Duration = Duration::from_millis(500);
/// Many troubles pass by themselves, such as a volume whose ConfigMap comes a moment later.
const TROUBLE_LASTS: Duration = Duration::from_secs(2);
const LOG_OF_A_RUNNING_HOOK: Duration = Duration::from_millis(500);

struct HookLog {
    hook: Id,
    container: String,
    bytes: Vec<u8>,
    failure: Option<String>,
}

pub(super) struct Witness<'a> {
    act: &'a ActionContext<'a>,
    follower: Follower<'a>,
    hooks: HookTracker,
    package: String,
    is_simulated: bool,
    is_on_record: bool,
    /// Positions in the tracker's runs.
    told: HashSet<usize>,
    /// A pod's UID, a container's name, and its restart count.
    followed: HashSet<(String, String, i64)>,
    logs: FuturesUnordered<LocalBoxFuture<'a, HookLog>>,
    enough: CancellationToken,
    /// Since when; `None` once it was told.
    troubled: HashMap<Id, Option<Instant>>,
}

impl<'a> Witness<'a> {
    pub fn new(
        act: &'a ActionContext<'a>,
        hooks: HookTracker,
        intent: Option<&Intent>,
        is_simulated: bool,
        is_on_record: bool,
    ) -> Self {
        Self {
            act,
            follower: act.mirror.follow(),
            hooks,
            package: intent
                .map(|intent| intent.rendered.key.clone())
                .unwrap_or_default(),
            is_simulated,
            is_on_record,
            told: HashSet::new(),
            followed: HashSet::new(),
            logs: FuturesUnordered::new(),
            enough: CancellationToken::new(),
            troubled: HashMap::new(),
        }
    }

    pub async fn watch<T>(mut self, action: impl Future<Output = T>) -> T {
        let mut action = std::pin::pin!(action);
        let mut tick = tokio::time::interval(LOOK_FOR_TROUBLE_EVERY);
        let result = loop {
            tokio::select! {
                biased;
                Some(log) = self.logs.next() => self.keep(log),
                result = &mut action => break result,
                _ = tick.tick() => self.name_troubles(),
                () = self.follower.changed() => self.read_moments(),
            }
            if self.logs.is_empty() {
                self.act.logs_read_to.send_replace(self.follower.position());
            }
        };
        if !self.package.is_empty() && !self.act.runner.stop.is_cancelled() {
            self.finish().await;
        }
        result
    }

    async fn finish(&mut self) {
        // If this fails, so does the step's inventory, which says why.
        let _ = self.act.mirror.sync_kinds(&["job", "pod"]).await;
        self.read_moments();
        let is_running = self
            .hooks
            .runs
            .iter()
            .any(|run| run.outcome == HookOutcome::Unfinished);
        let patience = tokio::time::sleep(if is_running {
            LOG_OF_A_RUNNING_HOOK
        } else {
            LOG_OF_A_FINISHED_HOOK
        });
        let mut patience = std::pin::pin!(patience);
        loop {
            tokio::select! {
                log = self.logs.next() => match log {
                    Some(log) => self.keep(log),
                    None => break,
                },
                () = &mut patience, if !self.enough.is_cancelled() => self.enough.cancel(),
            }
        }
        self.tell_hooks(|_| true);
    }

    fn read_moments(&mut self) {
        for entry in self.follower.unread() {
            self.hooks.observe(&entry);
            if let Some(pod) = entry
                .delta
                .object()
                .filter(|object| object.id.kind() == "pod" && !self.is_simulated)
            {
                self.follow_logs(pod);
            }
        }
        self.tell_hooks(|run| run.outcome != HookOutcome::Unfinished);
    }

    fn tell_hooks(&mut self, is_due: impl Fn(&HookRun) -> bool) {
        for (position, run) in self.hooks.runs.iter().enumerate() {
            if self.is_on_record && is_due(run) && self.told.insert(position) {
                let outcome = match run.outcome {
                    HookOutcome::Completed if self.is_simulated => HookOutcome::Simulated,
                    outcome => outcome,
                };
                let (package, phase, id) = (self.package.clone(), run.phase, run.object.id.clone());
                self.act.runner.recorder.emit(Event::Hook {
                    package,
                    phase,
                    id,
                    outcome,
                });
            }
        }
    }

    /// From the moment a container starts, since its pod may go as soon as it ends.
    fn follow_logs(&mut self, pod: &Object) {
        let Some(run) = self.hooks.runs.iter().find(|run| run.includes(pod)) else {
            return;
        };
        for source in LogSource::all_of(pod)
            .into_iter()
            .filter(|source| !source.previous)
        {
            let status = pod
                .container_statuses()
                .find(|status| status["name"] == *source.container);
            let restarts = status
                .and_then(|status| status["restartCount"].as_i64())
                .unwrap_or_default();
            if !self
                .followed
                .insert((pod.uid().to_owned(), source.container.clone(), restarts))
            {
                continue;
            }
            let (api, enough, hook) = (
                self.act.mirror.api(),
                self.enough.clone(),
                run.object.id.clone(),
            );
            self.logs.push(Box::pin(async move {
                let mut bytes = Vec::new();
                let read = enough
                    .run_until_cancelled(api.read_log(&source, true, |more| bytes.extend(more)))
                    .await;
                let failure = read.and_then(Result::err).map(|error| error.to_string());
                HookLog {
                    hook,
                    container: source.container,
                    bytes,
                    failure,
                }
            }));
        }
    }

    fn keep(
        &self,
        HookLog {
            hook,
            container,
            bytes,
            failure,
        }: HookLog,
    ) {
        let (recorder, text) = (&self.act.runner.recorder, clean_text(&bytes));
        self.act
            .printed
            .borrow_mut()
            .add(&text, failure.is_some() || LogSource::is_truncated(&bytes));
        if let Some(failure) = &failure {
            recorder.notice(format!(
                "The log of {hook} could not be read to its end: {failure}."
            ));
        }
        if self.is_on_record && (failure.is_none() || !text.is_empty()) {
            recorder.emit(Event::HookLog {
                hook,
                container,
                text,
            });
        }
    }

    fn name_troubles(&mut self) {
        let found = start_failures(&self.act.mirror.now());
        self.troubled
            .retain(|id, since| since.is_none() || found.iter().any(|trouble| trouble.id == *id));
        for trouble in found {
            let since = self
                .troubled
                .entry(trouble.id.clone())
                .or_insert(Some(Instant::now()));
            if since
                .take_if(|since| since.elapsed() >= TROUBLE_LASTS)
                .is_some()
            {
                self.act.runner.recorder.notice(trouble.to_string());
            }
        }
    }
}
