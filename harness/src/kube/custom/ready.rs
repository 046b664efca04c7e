//! When a custom resource is ready: as its user says, or as it was seen to settle.

use std::fmt;
use std::str::FromStr;
use std::sync::Arc;

use serde_json::Value;

use super::family::Family;
use super::signals::{Tone, has_status, phases, tone};
use crate::kube::{Object, Readiness, Snapshot, describe_condition, readiness, text};

/// `condition=Ready`, `condition=Degraded=False` or `status.phase=Running`.
#[derive(Clone, Debug, PartialEq)]
pub enum ReadyCheck {
    Condition { kind: String, status: String },
    Field { path: String, value: String },
}

impl FromStr for ReadyCheck {
    type Err = String;

    fn from_str(written: &str) -> Result<Self, String> {
        let (left, right) = written.split_once('=').unwrap_or_default();
        let (left, right) = (left.trim().trim_start_matches('.'), right.trim());
        let (kind, status) = right.split_once('=').unwrap_or((right, "True"));
        match left {
            "condition" if !kind.is_empty() && !status.is_empty() => Ok(Self::Condition {
                kind: kind.into(),
                status: status.into(),
            }),
            path if path.starts_with("status.") && !right.is_empty() => Ok(Self::Field {
                path: path.into(),
                value: right.into(),
            }),
            _ => Err(format!(
                "`{written}` does not say when an object is ready; write it like `condition=Ready` or `status.phase=Running`"
            )),
        }
    }
}

impl fmt::Display for ReadyCheck {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Condition { kind, status } if status == "True" => write!(f, "condition={kind}"),
            Self::Condition { kind, status } => write!(f, "condition={kind}={status}"),
            Self::Field { path, value } => write!(f, "{path}={value}"),
        }
    }
}

impl ReadyCheck {
    /// A condition is matched in any case, as `kubectl wait` does.
    fn why_unmet(&self, object: &Object) -> Option<String> {
        match self {
            Self::Condition { kind, status } => {
                let is = |it: &Value, wanted: &str| text(it).eq_ignore_ascii_case(wanted);
                match object.conditions().iter().rfind(|it| is(&it["type"], kind)) {
                    Some(it) => (!is(&it["status"], status)).then(|| describe_condition(it)),
                    None => Some(format!("it has no condition {kind}")),
                }
            }
            Self::Field { path, value } => {
                let seen = match path.split('.').fold(&object.body, |part, key| &part[key]) {
                    Value::Null => return Some(format!("it has no {path}")),
                    Value::String(seen) => seen.clone(),
                    seen => seen.to_string(),
                };
                (seen != *value).then(|| format!("{path} is {seen}, not {value}"))
            }
        }
    }
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct ReadyWhen {
    checks: Vec<ReadyCheck>,
    needs_status: bool,
    needs_children: bool,
    /// Each workload among its children must be ready.
    needs_workloads: bool,
}

impl From<ReadyCheck> for ReadyWhen {
    fn from(check: ReadyCheck) -> Self {
        Self {
            checks: vec![check],
            ..Self::default()
        }
    }
}

impl ReadyWhen {
    /// What holds of the object now. The error says why it does not look ready.
    pub fn learn(object: &Object, members: &[Arc<Object>], now: &Snapshot) -> Result<Self, String> {
        let mut checks = Vec::new();
        for (field, phase) in phases(object) {
            let (path, value) = (format!("status.{field}"), phase.to_owned());
            match tone(phase) {
                Tone::Good => checks.push(ReadyCheck::Field { path, value }),
                Tone::Bad | Tone::Busy => return Err(format!("{path} is {value}")),
                Tone::Unknown => {}
            }
        }
        let mut kinds = Vec::from_iter(object.conditions().iter().map(|it| text(&it["type"])));
        // A part that is switched off may have a condition that is never true.
        match kinds.iter().find(|it| it.eq_ignore_ascii_case("ready")) {
            Some(&ready) => kinds = vec![ready],
            None => kinds.retain(|it| tone(it) == Tone::Good),
        }
        if kinds.iter().any(|it| object.is(it)) {
            kinds.retain(|it| object.is(it));
        }
        checks.extend(kinds.into_iter().map(|kind| ReadyCheck::Condition {
            kind: kind.into(),
            status: "True".into(),
        }));
        let needs_children = members.iter().any(|it| Family::is_child(it));
        let learnt = Self {
            checks,
            needs_status: has_status(object, now) || !needs_children,
            needs_children,
            needs_workloads: true,
        };
        learnt
            .why_unmet(object, members, now)
            .map_or(Ok(learnt), Err)
    }

    pub fn why_unmet(
        &self,
        object: &Object,
        members: &[Arc<Object>],
        now: &Snapshot,
    ) -> Option<String> {
        if self.needs_status && !has_status(object, now) {
            return Some("it has no status".into());
        }
        if self.needs_children && !members.iter().any(|it| Family::is_child(it)) {
            return Some("it has no child".into());
        }
        let mut workloads = Family::workloads(members).filter(|_| self.needs_workloads);
        let of_checks = self.checks.iter().find_map(|it| it.why_unmet(object));
        of_checks.or_else(|| {
            workloads.find_map(|it| match readiness(it) {
                Readiness::Ready => None,
                Readiness::Pending(why) | Readiness::Failed(why) => {
                    Some(format!("in {}, {why}", it.id))
                }
            })
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::kube::fixture::snapshot;

    fn with<T>(status: &str, read: impl Fn(&Object, &Snapshot) -> T) -> T {
        let now = snapshot(&format!(
            "cluster.a.example.org/default/one: {{status: {status}}}"
        ));
        read(now.all("cluster.a.example.org").next().unwrap(), &now)
    }

    fn learnt(status: &str) -> Result<ReadyWhen, String> {
        with(status, |object, now| ReadyWhen::learn(object, &[], now))
    }

    fn why_unmet(ready: &ReadyWhen, status: &str) -> Option<String> {
        with(status, |object, now| ready.why_unmet(object, &[], now))
    }

    #[test]
    fn what_is_learnt_must_hold_later() {
        let ready =
            learnt("{phase: Running, conditions: [{type: Ready, status: 'True'}]}").unwrap();
        assert_eq!(
            why_unmet(&ready, "{phase: Stopped}").unwrap(),
            "status.phase is Stopped, not Running"
        );
        assert_eq!(
            why_unmet(&ready, "{phase: Running}").unwrap(),
            "it has no condition Ready"
        );
    }

    #[test]
    fn nothing_is_learnt_from_an_object_that_is_not_there_yet() {
        for (status, why) in [
            ("{}", "it has no status"),
            ("{state: initializing}", "status.state is initializing"),
            ("{phase: NotReady}", "status.phase is NotReady"),
            (
                "{conditions: [{type: Available, status: 'False'}]}",
                "Available is False",
            ),
        ] {
            assert_eq!(learnt(status).unwrap_err(), why);
        }
    }

    #[test]
    fn a_check_is_read_as_people_type_it() {
        let status = "{replicas: 2, conditions: [{type: Degraded, status: 'False'}]}";
        for written in ["condition=degraded=false", ".status.replicas = 2"] {
            let check: ReadyCheck = written.parse().unwrap();
            assert_eq!(check.to_string().parse(), Ok(check.clone()));
            assert_eq!(why_unmet(&check.into(), status), None);
        }
        for written in ["Ready", "phase=Running", "condition=", "status.phase="] {
            assert!(written.parse::<ReadyCheck>().is_err(), "{written}");
        }
    }
}
