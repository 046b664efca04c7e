//! `has`, `ready`, `condition` and `cel`, on one object.

use super::subset;
use crate::model::{Object, Readiness, listed, readiness, text};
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
    let hide = object.id.kind() == "secret";
    let mut found = matchers.has.as_ref().map_or(Vec::new(), |has| {
        subset::mismatches(has, &object.body, hide)
    });
    found.extend(
        matchers
            .ready
            .and_then(|wanted| match (wanted, readiness(object)) {
                (true, Readiness::Pending(why) | Readiness::Failed(why)) => {
                    Some(format!("it is not ready: {why}"))
                }
                (false, Readiness::Ready) => Some("it is ready".to_owned()),
                _ => None,
            }),
    );
    found.extend(
        matchers
            .condition
            .as_ref()
            .and_then(|wanted| condition_mismatch(wanted, object)),
    );
    found.extend(
        matchers
            .cel
            .as_ref()
            .and_then(|source| match evaluate(source, object) {
                Ok(cel::Value::Bool(true)) => None,
                Ok(cel::Value::Bool(false)) => Some(format!("{source} is false")),
                Ok(_) => Some(format!("{source} is not true or false")),
                Err(why) => Some(format!("{source} fails: {why}")),
            }),
    );
    found
}

fn condition_mismatch(wanted: &Condition, object: &Object) -> Option<String> {
    let Some(condition) = object.condition(&wanted.kind) else {
        return Some(format!("it has no condition {}", wanted.kind));
    };
    let (status, reason) = (text(&condition["status"]), text(&condition["reason"]));
    let observed = condition["observedGeneration"].as_i64();
    if observed.is_some() && observed < object.generation() {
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

fn evaluate(source: &str, object: &Object) -> Result<cel::Value, Box<dyn std::error::Error>> {
    let program = cel::Program::compile(source)?;
    let mut context = cel::Context::default();
    context.add_variable_from_value("self", to_cel(&object.body));
    Ok(program.execute(&context)?)
}

/// Whole numbers are signed, as in Kubernetes' own CEL; serde would make them unsigned.
fn to_cel(value: &serde_json::Value) -> cel::Value {
    use serde_json::Value as Json;
    match value {
        Json::Null => cel::Value::Null,
        Json::Bool(value) => (*value).into(),
        Json::Number(number) => number
            .as_i64()
            .map_or_else(|| number.as_f64().unwrap_or(f64::NAN).into(), Into::into),
        Json::String(value) => value.as_str().into(),
        Json::Array(items) => items.iter().map(to_cel).collect::<Vec<_>>().into(),
        Json::Object(fields) => fields
            .iter()
            .map(|(key, value)| (key.clone(), to_cel(value)))
            .collect::<std::collections::HashMap<_, _>>()
            .into(),
    }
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
