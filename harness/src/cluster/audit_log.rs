//! Turns on an API server's audit log, and reads it.

use std::collections::HashSet;
use std::io::{self, BufRead, BufReader, Read};
use std::path::Path;

use super::{ClusterError, scratch};
use crate::kube::{AUDIT_POLICY, AuditEvent, Request};

pub const LOG_FILE: &str = "audit.log";
pub const POLICY_FILE: &str = "audit-policy.yaml";

pub fn write_policy(folder: &Path) -> Result<(), ClusterError> {
    scratch::write_private(&folder.join(POLICY_FILE), AUDIT_POLICY)
}

/// `folder` holds the policy, as the API server sees it.
pub fn flags(folder: &str) -> [String; 3] {
    [
        format!("--audit-policy-file={folder}/{POLICY_FILE}"),
        format!("--audit-log-path={folder}/{LOG_FILE}"),
        // In megabytes. The log is read by offset, so it must not rotate.
        "--audit-log-maxsize=1000000".into(),
    ]
}

/// Reads line by line, and keeps only the requests that a rule can use, and the first of each account
/// and pod for each resource. A last line that is still being written is left for the next read.
pub fn read(log: impl Read, offset: &mut u64) -> io::Result<Vec<Request>> {
    let (mut log, mut line, mut requests) = (BufReader::new(log), Vec::new(), Vec::new());
    let mut callers = HashSet::new();
    while log.read_until(b'\n', &mut line)? > 0 && line.ends_with(b"\n") {
        *offset += line.len() as u64;
        let request = serde_json::from_slice::<AuditEvent>(&line)?.into_request();
        let is_of_use = |it: &Request| {
            let is_first = it.account.is_some()
                && callers.insert((it.account.clone(), it.pod.clone(), it.resource_name()));
            is_first || it.is_write() || it.is_forbidden || it.removed_in.is_some()
        };
        requests.extend(request.filter(is_of_use));
        line.clear();
    }
    Ok(requests)
}

#[cfg(test)]
mod tests {
    #[test]
    fn half_a_line_waits_for_the_next_read_and_a_plain_read_is_dropped() {
        let line = |verb: &str| {
            let event = serde_json::json!({
                "stage": "ResponseComplete", "requestURI": "/", "verb": verb, "user": {},
                "objectRef": {"resource": "pods"}, "responseStatus": {"code": 200},
                "stageTimestamp": "2026-01-01T00:00:00Z",
            });
            format!("{event}\n")
        };
        let (log, mut offset) = ([line("delete"), line("get"), line("patch")].concat(), 0);
        let mut verbs = |end: usize| {
            let read = super::read(&log.as_bytes()[offset as usize..end], &mut offset);
            Vec::from_iter(read.unwrap().into_iter().map(|request| request.verb))
        };
        assert_eq!(verbs(log.len() - 9), ["delete"]);
        assert_eq!(verbs(log.len()), ["patch"]);
    }
}
