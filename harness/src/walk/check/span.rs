//! `holds` and `throughout`: feeds a step's journal to a check, from the step's start.

use std::time::Duration;

use chrono::{DateTime, Utc};

use crate::api::Mirror;
use crate::check::{CheckError, Judge, SpanJudge};
use crate::clock::Deadline;
use crate::record::Verdict;
use crate::walk::failure::Result;
use crate::walk::step::action_result::ActionResult;

pub async fn throughout(
    mirror: &Mirror,
    judge: &Judge<'_>,
    result: &ActionResult,
) -> Result<Verdict> {
    let mut span = SpanJudge::new(judge, result.before.clone(), result.started);
    if span.since.is_none() {
        let verdict = span.verdict();
        let seen = format!("it was not true when the action began: {}", verdict.seen);
        return Ok(Verdict { seen, ..verdict });
    }
    // A watch that was disconnected as the action ended is judged by the list that follows.
    mirror.sync_kinds(&judge.kinds()).await?;
    let (earlier, journal) = (&result.earlier_journal, mirror.follow().unread());
    for (index, entry) in earlier.iter().chain(&journal).enumerate() {
        if index >= earlier.len() + result.journal_len && !span.is_disconnected() {
            break;
        }
        if let Some(broken) = span.observe(entry) {
            return Ok(broken);
        }
    }
    Ok(span.verdict())
}

/// A hold never ends before its check is made, or it would pass on what is no longer true.
pub async fn holds(
    mirror: &Mirror,
    judge: &Judge<'_>,
    within: &Deadline,
    length: Duration,
    result: &ActionResult,
) -> Result<Verdict> {
    if let Err(invalid @ CheckError::Invalid(_)) = judge.judge(&mirror.now()) {
        return Ok(invalid.into());
    }
    let began = Utc::now();
    let mut span = SpanJudge::new(judge, result.before.clone(), result.started);
    // What was true before the action is meant to outlast it, however long it took.
    let was_true = span.since.is_some();
    let end_of = |since: DateTime<Utc>| {
        let start = if was_true { result.ended } else { since };
        began.max(start + length)
    };
    let mut follower = mirror.follow();
    let (mut fresh_as_of, mut earlier) = (None, result.earlier_journal.iter().cloned());
    loop {
        for entry in earlier.by_ref().chain(follower.unread()) {
            if let Some(broken) = span.observe(&entry) {
                return Ok(broken);
            }
        }
        let until = span.since.map(end_of);
        let left = until.map_or(within.left(), |it| {
            (it - Utc::now()).to_std().unwrap_or_default()
        });
        if !left.is_zero() {
            let _ = tokio::time::timeout(left, follower.changed()).await;
        } else if fresh_as_of.is_some_and(|fresh| until.is_none_or(|until| fresh >= until)) {
            return Ok(span.verdict());
        } else {
            fresh_as_of = Some(Utc::now());
            mirror.sync_kinds(&judge.kinds()).await?;
        }
    }
}
