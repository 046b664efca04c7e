//! `ready`: the rules of kstatus, and the other ways in which custom resources say that they fail.

use crate::kube::{Object, Readiness, Snapshot, custom, describe_condition, readiness, text};

const CONDITIONS: [&str; 2] = ["Ready", "Available"];
/// Other conditions that must be true, and that must not be. They decide only where nothing else does.
#[rustfmt::skip]
const GOOD_CONDITIONS: [&str; 7] = [
    "Accepted", "Established", "Healthy", "Programmed", "Reconciled", "ReconcileSuccess", "Synced",
];
const BAD_CONDITIONS: [&str; 3] = ["Degraded", "Error", "NotReady"];
/// Fields of a status that hold one word.
const STATE_FIELDS: [&str; 2] = ["phase", "state"];
const BAD_STATES: [&str; 5] = ["failed", "failure", "error", "notready", "pending"];
/// Parts of other states that are not ready, as in `CreateFailed`. A true `Ready` outweighs them.
#[rustfmt::skip]
const UNFINISHED_STATES: [&str; 23] = [
    "creating", "degraded", "deleting", "deploying", "error", "fail", "initializing", "inprogress", "installing",
    "invalid", "notready", "pending", "progressing", "provisioning", "reconciling", "starting", "terminating",
    "unavailable", "unhealthy", "unknown", "updating", "upgrading", "waiting",
];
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
pub const UNWRITTEN: &str = "its CRD has a status, and nobody has written it yet";

#[derive(Debug, PartialEq)]
pub enum Ready {
    Yes,
    /// It has no status that says.
    NoSign,
    /// Its controller has yet to say.
    Unwritten,
    No(String),
}

pub fn judge(object: &Object, snapshot: &Snapshot) -> Ready {
    if let Readiness::Pending(why) | Readiness::Failed(why) = readiness(object) {
        return Ready::No(why);
    }
    match object.id.kind() {
        "deployment" | "replicaset" | "replicationcontroller" | "statefulset" => Ready::Yes,
        "daemonset" | "pod" | "job" | "crd" | "persistentvolumeclaim" => Ready::Yes,
        "apiservice" if object.condition("Available").is_none() => {
            Ready::No("it is not Available yet".into())
        }
        _ => match by_status(object) {
            no @ Ready::No(_) => no,
            _ if custom::is_unwritten(object, snapshot) => Ready::Unwritten,
            Ready::NoSign => weaker_objection(object).map_or(Ready::NoSign, Ready::No),
            yes => yes,
        },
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

/// What speaks against an object whose status has none of the usual signs.
fn weaker_objection(object: &Object) -> Option<String> {
    let by_state = STATE_FIELDS.iter().find_map(|field| {
        let state = text(&object.status()[field]);
        let letters = state.to_lowercase().replace([' ', '-', '_'], "");
        let is_unfinished = UNFINISHED_STATES.iter().any(|it| letters.contains(it));
        is_unfinished.then(|| format!("its {field} is {state}"))
    });
    let mut conditions = object.conditions().iter();
    let against = conditions.find(|condition| match text(&condition["type"]) {
        name if BAD_CONDITIONS.contains(&name) => condition["status"] == "True",
        name if GOOD_CONDITIONS.contains(&name) => condition["status"] != "True",
        _ => false,
    });
    by_state.or(against.map(describe_condition))
}
