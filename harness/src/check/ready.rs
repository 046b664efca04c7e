//! `ready`: the rules of kstatus, and the other ways in which custom resources say that they fail.

use crate::model::{Object, Readiness, describe_condition, readiness, text};

const CONDITIONS: [&str; 2] = ["Ready", "Available"];
/// Fields of a status that hold one word.
const STATE_FIELDS: [&str; 2] = ["phase", "state"];
const BAD_STATES: [&str; 5] = ["failed", "failure", "error", "notready", "pending"];
const GOOD_STATES: [&str; 7] = [
    "ready",
    "available",
    "active",
    "running",
    "bound",
    "succeeded",
    "completed",
];

pub const NO_SIGN: &str = "it gives no sign of readiness, so it counts as ready because it exists";

#[derive(Debug, PartialEq)]
pub enum Ready {
    Yes,
    /// It has no status that says.
    NoSign,
    No(String),
}

pub fn judge(object: &Object) -> Ready {
    if let Readiness::Pending(why) | Readiness::Failed(why) = readiness(object) {
        return Ready::No(why);
    }
    match object.id.kind() {
        "deployment" | "replicaset" | "replicationcontroller" | "statefulset" | "daemonset" => {
            Ready::Yes
        }
        "pod" | "job" | "crd" | "persistentvolumeclaim" => Ready::Yes,
        "apiservice" if object.condition("Available").is_none() => {
            Ready::No("it is not Available yet".into())
        }
        _ => by_status(object),
    }
}

fn by_status(object: &Object) -> Ready {
    let mut verdict = Ready::NoSign;
    for name in CONDITIONS {
        match object.condition(name) {
            None => {}
            Some(condition) if condition["status"] != "True" => {
                return Ready::No(describe_condition(condition));
            }
            Some(condition) if object.is_outdated(condition) => {
                return Ready::No(format!("its {name} condition is for an older generation"));
            }
            Some(_) => verdict = Ready::Yes,
        }
    }
    if let Some(failed) = object.condition("Failed").filter(|_| object.is("Failed")) {
        return Ready::No(describe_condition(failed));
    }
    for field in STATE_FIELDS {
        let state = text(&object.status()[field]);
        let is_one_of = |words: &[&str]| words.iter().any(|w| w.eq_ignore_ascii_case(state));
        if is_one_of(&BAD_STATES) {
            return Ready::No(format!("its {field} is {state}"));
        } else if is_one_of(&GOOD_STATES) {
            verdict = Ready::Yes;
        }
    }
    match object.status()["ready"].as_bool() {
        Some(true) => Ready::Yes,
        Some(false) => Ready::No("its status.ready is false".into()),
        None => verdict,
    }
}
