//! Follows the audit log, to tell when an operator has begun to work and what it wrote.

use std::collections::BTreeMap;

use chrono::{DateTime, Utc};

use crate::cluster::Cluster;
use crate::kube::{Id, Request};

#[derive(Clone, Default)]
pub struct AuditTail {
    offset: u64,
    /// When each pod last asked for each resource. A token that names no pod counts by its account.
    asked: BTreeMap<(Id, String), DateTime<Utc>>,
}

impl AuditTail {
    /// The requests since the last call. `None` if the log cannot be read.
    pub async fn read(&mut self, cluster: &Cluster) -> Option<Vec<Request>> {
        let requests = cluster.read_audit_log(&mut self.offset).await?;
        for request in &requests {
            if let Some(caller) = request.pod.clone().or(request.account.clone()) {
                (self.asked).insert((caller, request.resource.clone()), request.at);
            }
        }
        Some(requests)
    }

    pub fn has_asked(&self, caller: Id, resource: &str, since: DateTime<Utc>) -> bool {
        let at = self.asked.get(&(caller, resource.into()));
        at.is_some_and(|at| *at >= since)
    }
}
