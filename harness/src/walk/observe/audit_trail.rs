//! Reads the API server's audit log, step by step.

use std::time::Duration;

use chrono::{TimeDelta, Utc};

use crate::kube::{Request, Snapshot};
use crate::record::CoverageGap;
use crate::scenario::Action;
use crate::walk::session::Session;

/// How long after an account's first refusal to look out for more. One alone may be a probe.
const WAIT_FOR_REPEATS: TimeDelta = TimeDelta::seconds(6);
const POLL_INTERVAL: Duration = Duration::from_millis(500);

#[derive(Clone, Default)]
pub struct AuditTrail {
    offset: u64,
    /// Those since the last inventory.
    requests: Vec<Request>,
    /// At the last read.
    is_readable: bool,
    has_failed: bool,
    /// The cluster before any step.
    first: Snapshot,
    /// Something that the walk installed has called the API server.
    has_seen_a_client: bool,
}

impl AuditTrail {
    pub fn new(first: Snapshot) -> Self {
        Self {
            first,
            ..Self::default()
        }
    }

    /// What [`AuditTrail::read`] last gave.
    pub fn last_read(&self) -> Option<&[Request]> {
        self.is_readable.then_some(&self.requests)
    }

    /// Whether anything but Kubernetes may react to a change. A script's reads are not in the log.
    pub fn may_have_controllers(&self, session: &Session) -> bool {
        let mut actions = session.scenario.all_steps().map(|step| &step.action);
        self.has_seen_a_client
            || self.has_failed
            || actions.any(|it| matches!(it, Some(Action::Run(_))))
    }

    /// The requests since the last inventory. `None` if they are unknown.
    pub async fn read(&mut self, session: &Session<'_>) -> Option<&[Request]> {
        let read = session.cluster.read_audit_log(&mut self.offset).await;
        self.is_readable = read.is_some();
        if !self.is_readable && !std::mem::replace(&mut self.has_failed, true) {
            session.emit(CoverageGap::UnreadableAuditLog);
        }
        let read = read?;
        self.has_seen_a_client |= read.iter().any(|it| is_from_the_walk(it, &self.first));
        self.requests.extend(read);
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

/// A token that names no pod counts by its account.
fn is_from_the_walk(request: &Request, first: &Snapshot) -> bool {
    let caller = request.pod.as_ref().or(request.account.as_ref());
    caller.is_some_and(|id| id.name() == "default" || first.get(id).is_none())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::kube::fixture::snapshot;

    #[test]
    fn only_a_caller_that_came_with_the_cluster_is_not_the_walks() {
        let first = snapshot(
            "pod/kube-system/dns: {}\nserviceaccount/kube-system/dns: {}\nserviceaccount/default/default: {}",
        );
        let is_the_walks = |account: Option<&str>, pod: Option<&str>| {
            let request = Request {
                account: account.map(Into::into),
                pod: pod.map(Into::into),
                ..Request::default()
            };
            is_from_the_walk(&request, &first)
        };
        let dns = Some("serviceaccount/kube-system/dns");
        assert!(!is_the_walks(None, None));
        assert!(!is_the_walks(dns, None));
        assert!(!is_the_walks(dns, Some("pod/kube-system/dns")));
        assert!(is_the_walks(dns, Some("pod/kube-system/borrower")));
        assert!(is_the_walks(Some("serviceaccount/shop/operator"), None));
        assert!(is_the_walks(Some("serviceaccount/default/default"), None));
    }
}
