//! Reads the API server's audit log, step by step.

use std::time::Duration;

use chrono::{TimeDelta, Utc};

use super::session::Session;
use crate::model::{Event, Request};

const UNKNOWN: &str = "The API server's audit log could not be read, so it is unknown who deleted \
    what, what the package's accounts were refused, and whether deprecated APIs were used.";
/// How long after an account's first refusal to look out for more. One alone may be a probe.
const WAIT_FOR_REPEATS: TimeDelta = TimeDelta::seconds(6);
const POLL_INTERVAL: Duration = Duration::from_millis(500);

#[derive(Clone, Default)]
pub(super) struct AuditTrail {
    offset: u64,
    /// Those since the last inventory.
    requests: Vec<Request>,
    has_failed: bool,
}

impl AuditTrail {
    /// The requests since the last inventory. `None` if they are unknown.
    pub async fn read(&mut self, session: &Session<'_>) -> Option<&[Request]> {
        let read = session.cluster.read_audit_log(&mut self.offset).await;
        if read.is_none() && !std::mem::replace(&mut self.has_failed, true) {
            session.emit(Event::NotCovered {
                text: UNKNOWN.into(),
            });
        }
        self.requests.extend(read?);
        Some(&self.requests)
    }

    /// Gives a running pod that is refused for the first time the time to ask again. `earlier` are
    /// the refusals of earlier steps.
    pub async fn wait_for_repeats(&mut self, session: &Session<'_>, earlier: &[Request]) {
        let deadline = Utc::now() + WAIT_FOR_REPEATS;
        let known_until = earlier.last().map(|request| request.at);
        while let Some(requests) = self.read(session).await {
            let now = session.mirror.now();
            let of_pods = (earlier.iter().chain(requests))
                .filter(|it| it.pod.is_some() && it.may_be_repeated(&now));
            let is_undecided = |same: &Vec<&Request>| {
                Some(same[0].at) > known_until && !Request::are_persistent(same)
            };
            if Utc::now() >= deadline || !Request::refusals(of_pods).iter().any(is_undecided) {
                return;
            }
            session.recorder().waiting("a refused pod to ask again");
            tokio::time::sleep(POLL_INTERVAL).await;
        }
    }

    /// Call it with each inventory.
    pub fn take(&mut self) -> Vec<Request> {
        std::mem::take(&mut self.requests)
    }
}
