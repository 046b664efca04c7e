//! `has`, `ready`, `condition` and `cel`, on one object.

use std::sync::Arc;

use super::ready::{self, NO_SIGN, Ready};
use super::subset;
use crate::expression::{EvaluationError, Expression};
use crate::model::{Object, listed, text};
use crate::scenario::{Condition, ObjectMatchers};

pub fn is_empty(matchers: &ObjectMatchers) -> bool {
    let ObjectMatchers {
        has,
        ready,
        condition,
        cel,
    } = matchers;
    has.is_none() && ready.is_none() && condition.is_none() && cel.is_none()
}

pub fn mismatches(matchers: &ObjectMatchers, object: &Object) -> Vec<String> {
    let (has, condition, cel) = (matchers.has.iter(), &matchers.condition, &matchers.cel);
    has.flat_map(|has| subset::mismatches(has, &object.body, object.id.kind()))
        .chain(
            matchers
                .ready
                .and_then(|wanted| ready_mismatch(wanted, object)),
        )
        .chain(
            condition
                .iter()
                .filter_map(|c| condition_mismatch(c, object)),
        )
        .chain(cel.iter().filter_map(|cel| cel_mismatch(cel, object)))
        .collect()
}

/// What a reader must know of a pass on these objects, to end its sentence.
pub fn caveat(matchers: &ObjectMatchers, objects: &[&Arc<Object>]) -> String {
    let asks_ready = matchers.ready == Some(true);
    let silent = objects
        .iter()
        .filter(|object| asks_ready && ready::judge(object) == Ready::NoSign);
    match &silent.map(|object| &object.id).collect::<Vec<_>>()[..] {
        [] => String::new(),
        _ if objects.len() == 1 => format!("; {NO_SIGN}"),
        silent => format!("; for {}, {NO_SIGN}", listed(silent, 3)),
    }
}

fn ready_mismatch(wanted: bool, object: &Object) -> Option<String> {
    match (wanted, ready::judge(object)) {
        (true, Ready::No(why)) => Some(format!("it is not ready: {why}")),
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
    let Some(condition) = object.condition(&wanted.kind) else {
        return Some(format!("it has no condition {}", wanted.kind));
    };
    let (status, reason) = (text(&condition["status"]), text(&condition["reason"]));
    if object.is_outdated(condition) {
        return Some(format!(
            "its condition {} is for an older generation",
            wanted.kind
        ));
    }
    let fits = status.eq_ignore_ascii_case(&wanted.status)
        && wanted.reason.as_ref().is_none_or(|wanted| wanted == reason);
    let reason = (!reason.is_empty()).then(|| format!(", with reason {reason}"));
    (!fits).then(|| {
        format!(
            "its condition {} is {status}{}",
            wanted.kind,
            reason.unwrap_or_default()
        )
    })
}

/// `has status.state "ready" and is ready`, for objects of `kind`.
pub fn expectation(matchers: &ObjectMatchers, kind: &str) -> String {
    let hide = kind.to_lowercase().starts_with("secret");
    let has = matchers
        .has
        .as_ref()
        .map(|has| format!("has {}", listed(subset::leaves(has, hide), 8)));
    let ready = matchers
        .ready
        .map(|ready| if ready { "is ready" } else { "is not ready" }.to_owned());
    let condition = matchers.condition.as_ref().map(
        |Condition {
             kind,
             status,
             reason,
         }| {
            let reason = reason
                .as_ref()
                .map(|reason| format!(" with reason {reason}"));
            format!(
                "has the condition {kind}={status}{}",
                reason.unwrap_or_default()
            )
        },
    );
    let cel = matchers
        .cel
        .as_ref()
        .map(|source| format!("satisfies {source}"));
    listed([has, ready, condition, cel].into_iter().flatten(), 4)
}
