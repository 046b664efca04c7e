//! `has`, `ready`, `condition` and `cel`, on one object.

use std::sync::Arc;

use super::ready::{self, NO_SIGN, Ready, UNWRITTEN};
use super::subset;
use super::verdict::optional;
use crate::expression::{EvaluationError, Expression};
use crate::kube::{Object, Snapshot, text};
use crate::scenario::{Condition, ObjectMatchers};
use crate::wording::listed;

pub fn mismatches(matchers: &ObjectMatchers, object: &Object, now: &Snapshot) -> Vec<String> {
    let has = |part| subset::mismatches(part, &object.body, object.id.kind());
    let mut lines = Vec::from_iter(matchers.has.iter().flat_map(has));
    lines.extend(matchers.ready.and_then(|r| ready_mismatch(r, object, now)));
    lines.extend((matchers.condition.as_ref()).and_then(|c| condition_mismatch(c, object)));
    lines.extend(matchers.cel.as_ref().and_then(|c| cel_mismatch(c, object)));
    lines
}

/// What a reader must know of a pass on these objects, to end its sentence.
pub fn caveat(matchers: &ObjectMatchers, objects: &[&Arc<Object>], now: &Snapshot) -> String {
    let asks_ready = matchers.ready == Some(true);
    let is_silent =
        |object: &&&Arc<Object>| asks_ready && ready::judge(object, now) == Ready::NoSign;
    let silent: Vec<_> = objects.iter().filter(is_silent).map(|o| &o.id).collect();
    match &silent[..] {
        [] => String::new(),
        _ if objects.len() == 1 => format!("; {NO_SIGN}"),
        silent => format!("; for {}, {NO_SIGN}", listed(silent, 3)),
    }
}

fn ready_mismatch(wanted: bool, object: &Object, now: &Snapshot) -> Option<String> {
    match (wanted, ready::judge(object, now)) {
        (true, Ready::No(why)) => Some(format!("it is not ready: {why}")),
        (true, Ready::Unwritten) => Some(format!("it is not ready: {UNWRITTEN}")),
        (false, Ready::Unwritten) => Some(UNWRITTEN.into()),
        (false, Ready::Yes) => Some("it is ready".into()),
        (false, Ready::NoSign) => Some(NO_SIGN.into()),
        _ => None,
    }
}

fn cel_mismatch(cel: &Expression, object: &Object) -> Option<String> {
    match cel.evaluate(&object.body) {
        Ok(true) => None,
        Ok(false) => Some(format!("{cel} is false")),
        Err(EvaluationError::Other(_)) if object.id.kind() == "secret" => Some(format!(
            "{cel} fails; the cause is hidden, since it may quote the Secret"
        )),
        Err(error) => Some(format!("{cel} {error}")),
    }
}

fn condition_mismatch(wanted: &Condition, object: &Object) -> Option<String> {
    let kind = &wanted.kind;
    let Some(condition) = object.condition(kind) else {
        return Some(format!("it has no condition {kind}"));
    };
    let (status, reason) = (text(&condition["status"]), text(&condition["reason"]));
    if object.is_outdated(condition) {
        return Some(format!("its condition {kind} is for an older generation"));
    }
    let fits = status.eq_ignore_ascii_case(&wanted.status)
        && wanted.reason.as_ref().is_none_or(|wanted| wanted == reason);
    let reason = optional(", with reason ", Some(reason).filter(|r| !r.is_empty()));
    (!fits).then(|| format!("its condition {kind} is {status}{reason}"))
}

/// `has status.state "ready" and is ready`, for objects of `kind`.
pub fn expectation(matchers: &ObjectMatchers, kind: &str) -> String {
    let mut parts = Vec::new();
    if let Some(has) = &matchers.has {
        let hide = kind.to_lowercase().starts_with("secret");
        parts.push(format!("has {}", listed(subset::leaves(has, hide), 8)));
    }
    if let Some(ready) = matchers.ready {
        parts.push(if ready { "is ready" } else { "is not ready" }.into());
    }
    if let Some(wanted @ Condition { kind, status, .. }) = &matchers.condition {
        let reason = optional(" with reason ", wanted.reason.as_ref());
        parts.push(format!("has the condition {kind}={status}{reason}"));
    }
    parts.extend(matchers.cel.iter().map(|cel| format!("satisfies {cel}")));
    listed(parts, 4)
}
