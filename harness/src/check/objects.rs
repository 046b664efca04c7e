//! `objects: KIND`.

use super::{CheckError, absence, lookup, matchers, verdict_of};
use crate::model::{Snapshot, Verdict, listed};
use crate::scenario::ObjectsCheck;

pub fn judge(check: &ObjectsCheck, snapshot: &Snapshot) -> Result<Verdict, CheckError> {
    let found = lookup::objects(
        snapshot,
        &check.kind,
        check.namespace.as_deref(),
        check.selector.as_ref(),
    )?;
    let mut seen = found_in_words(found.iter().map(|object| object.name()));
    if found.is_empty() {
        seen += &absence::explain(snapshot, &check.kind, check.namespace.as_deref(), None)?;
        if !matchers::is_empty(&check.matchers) {
            let seen = format!("{seen}, and a check on every one needs at least one");
            return Ok(Verdict::new(false, seen));
        }
    } else if let Some(ambiguity) = absence::ambiguity(snapshot, &check.kind) {
        seen += &format!("; {ambiguity}, and only the first was judged");
    }
    if check.count.is_some_and(|count| !count.admits(found.len())) {
        return Ok(Verdict::new(false, seen));
    }
    let mismatches = found.iter().flat_map(|object| {
        matchers::mismatches(&check.matchers, object)
            .into_iter()
            .map(|line| format!("{}: {line}", object.id))
    });
    Ok(verdict_of(mismatches.collect(), || {
        seen + &matchers::caveat(&check.matchers, &found)
    }))
}

/// `found 2: a and b`.
pub fn found_in_words<'a>(names: impl ExactSizeIterator<Item = &'a str>) -> String {
    match names.len() {
        0 => "found none".into(),
        count => format!("found {count}: {}", listed(names, 10)),
    }
}

pub fn expectation(check: &ObjectsCheck) -> String {
    let selector = check
        .selector
        .as_ref()
        .map(|selector| format!(" with {selector}"));
    let which = format!(
        "{}{}{}",
        check.kind,
        lookup::place(check.namespace.as_deref()),
        selector.unwrap_or_default()
    );
    let each = (!matchers::is_empty(&check.matchers))
        .then(|| matchers::expectation(&check.matchers, &check.kind));
    match (check.count, each) {
        (Some(count), Some(each)) => format!("the count of {which} is {count}, and each {each}"),
        (Some(count), None) => format!("the count of {which} is {count}"),
        (None, each) => format!(
            "each of the {which} {}",
            each.as_deref().unwrap_or("exists")
        ),
    }
}
