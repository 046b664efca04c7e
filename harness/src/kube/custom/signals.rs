//! What an operator says of an object, in the words that most operators use.

use std::collections::BTreeSet;

use regex::regex;
use serde_json::Value;

use super::status::is_unwritten;
use crate::kube::{Object, Snapshot, describe_condition, text};
use crate::wording::listed;

const PHASE_FIELDS: [&str; 4] = ["phase", "state", "status", "health"];

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Tone {
    Good,
    Busy,
    Bad,
    Unknown,
}

/// Of a phase, or of a condition's type.
pub(super) fn tone(word: &str) -> Tone {
    let bad = regex!(
        r"(?i)error|fail|invalid|degraded|reject|stalled|unsupported|^un(health|avail)|^not"
    );
    let busy = regex!(
        r"(?i)pending|progress|wait|(creat|initializ|provision|updat|upgrad|start|reconcil|install|deploy)ing"
    );
    let good = regex!(
        r"(?ix) (ready|available|reconciled|synced|succeeded|success(ful)?|running|active|complete(d)?|deployed)$
        | healthy | ^(ok|green|online|bound)$"
    );
    match word {
        _ if bad.is_match(word) => Tone::Bad,
        _ if good.is_match(word) => Tone::Good,
        _ if busy.is_match(word) => Tone::Busy,
        _ => Tone::Unknown,
    }
}

/// Each field of the status that holds a phase, with that.
pub(super) fn phases(object: &Object) -> impl Iterator<Item = (&'static str, &str)> {
    (PHASE_FIELDS.into_iter()).filter_map(|field| Some((field, object.status()[field].as_str()?)))
}

/// Whether anyone has written its status. With no schema, only its content tells.
pub fn has_status(object: &Object, now: &Snapshot) -> bool {
    let fields = object.status().as_object();
    fields.is_some_and(|it| !it.is_empty()) && !is_unwritten(object, now)
}

/// Whether its status says that it is for an older spec.
pub fn is_behind(object: &Object) -> bool {
    let parts = object.conditions().iter().chain([object.status()]);
    let observed = parts.filter_map(|it| it["observedGeneration"].as_i64());
    observed
        .max()
        .is_some_and(|it| Some(it) < object.generation())
}

/// Every way in which it is said that something is wrong with it: conditions, a phase, and warnings.
pub fn objections(object: &Object, now: &Snapshot) -> BTreeSet<String> {
    let is_against = |it: &&Value| {
        let is_true = it["status"] == "True";
        match tone(text(&it["type"])) {
            Tone::Bad => is_true,
            Tone::Good => !is_true,
            Tone::Busy | Tone::Unknown => !is_true && tone(text(&it["reason"])) == Tone::Bad,
        }
    };
    let conditions = object.conditions().iter().filter(is_against);
    let bad_phases = phases(object).filter(|(_, it)| tone(it) == Tone::Bad);
    let warnings = now.all("event").filter(|event| {
        event.body["type"] == "Warning" && event.body["involvedObject"]["uid"] == object.uid()
    });
    (conditions.map(objection))
        .chain(bad_phases.map(|(field, it)| format!("status.{field} is {it}")))
        .chain(warnings.map(|it| text(&it.body["message"]).to_owned()))
        .collect()
}

/// The message of a condition that only waits names what for, and so changes with any edit.
fn objection(condition: &Value) -> String {
    let reason = text(&condition["reason"]);
    match tone(reason) == Tone::Busy || regex!(r"(?i)not_?ready|unavailable").is_match(reason) {
        true => format!("{} waits ({reason})", text(&condition["type"])),
        false => describe_condition(condition),
    }
}

/// Its phases and conditions, with no times or counters. Empty if it has none.
pub fn summary(object: &Object) -> String {
    let phases = phases(object).map(|(field, it)| format!("status.{field} is {it}"));
    let condition = |it: &Value| format!("{} is {}", text(&it["type"]), text(&it["status"]));
    let conditions = BTreeSet::from_iter(object.conditions().iter().map(condition));
    listed(phases.chain(conditions), 8)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::kube::fixture::snapshot;

    #[test]
    fn a_bad_condition_a_bad_phase_and_a_warning_are_objections() {
        let now = snapshot(
            "
cluster.a.example.org/default/one:
  metadata: {uid: one}
  status:
    phase: Failed
    conditions:
      - {type: Ready, status: 'False'}
      - {type: Available, status: 'False', reason: NotReady, message: waiting for web}
      - {type: Degraded, status: 'False'}
      - {type: Progressing, status: 'False', reason: Done}
      - {type: SpecValid, status: 'False', reason: InvalidSize}
event/default/a: {type: Warning, message: size is fixed, involvedObject: {uid: one}}
event/default/b: {type: Normal, message: created, involvedObject: {uid: one}}
event/default/c: {type: Warning, message: of another, involvedObject: {uid: two}}",
        );
        let object = now.all("cluster.a.example.org").next().unwrap();
        assert_eq!(
            Vec::from_iter(objections(object, &now)),
            [
                "Available waits (NotReady)",
                "Ready is False",
                "SpecValid is False (InvalidSize)",
                "size is fixed",
                "status.phase is Failed"
            ]
        );
    }
}
