//! `holds` and `throughout`: feeds a step's journal to a check, from the step's start.

use std::time::Duration;

use chrono::{DateTime, Utc};

use super::WalkFailure;
use super::action::ActionResult;
use super::step::Start;
use super::walker::Walker;
use crate::check::{CheckError, Judge, SpanJudge};
use crate::model::Verdict;

impl Walker<'_> {
    pub async fn throughout(
        &self,
        judge: &Judge<'_>,
        start: &Start,
        acted: &ActionResult,
    ) -> Result<Verdict, WalkFailure> {
        let mut span = SpanJudge::new(judge, start.snapshot.clone(), start.at);
        if span.since.is_none() {
            let verdict = span.verdict();
            let seen = format!("it was not true when the action began: {}", verdict.seen);
            return Ok(Verdict { seen, ..verdict });
        }
        // A watch that was cut as the action ended is judged by the list that follows.
        self.mirror.sync_kinds(&judge.kinds()).await?;
        for (index, entry) in self.mirror.follow().unread().iter().enumerate() {
            if index >= acted.journal && !span.is_disconnected() {
                break;
            }
            if let Some(broken) = span.observe(entry) {
                return Ok(broken);
            }
        }
        Ok(span.verdict())
    }

    /// A hold can end long before its action does. Its words must not pass for the present state.
    fn with_what_followed(&self, held: Verdict, judge: &Judge<'_>) -> Verdict {
        match judge.judge(&self.mirror.now()) {
            Ok(now) if held.is_true() && !now.is_true() => Verdict::new(
                true,
                format!("it held for that long, but is no longer true: {}", now.seen),
            ),
            _ => held,
        }
    }

    pub async fn holds(
        &self,
        judge: &Judge<'_>,
        within: Duration,
        length: Duration,
        start: &Start,
        acted: &ActionResult,
    ) -> Result<Verdict, WalkFailure> {
        if let Err(misuse @ CheckError::Invalid(_)) = judge.judge(&self.mirror.now()) {
            return Ok(misuse.into());
        }
        let began = Utc::now();
        let mut span = SpanJudge::new(judge, start.snapshot.clone(), start.at);
        // What was true before the action is meant to outlast it, however long it took.
        let was_true = span.since.is_some();
        let end_of = |since: DateTime<Utc>| if was_true { acted.ended } else { since } + length;
        let mut follower = self.mirror.follow();
        let mut fresh_as_of = None;
        loop {
            for entry in follower.unread() {
                // Where the hold ends now, what is heard late may still have happened in time.
                let is_past = span
                    .since
                    .map(end_of)
                    .is_some_and(|end| end < began && entry.at > end);
                if is_past && !span.is_disconnected() {
                    return Ok(self.with_what_followed(span.verdict(), judge));
                }
                if let Some(broken) = span.observe(&entry) {
                    return Ok(broken);
                }
            }
            let until = span.since.map_or(began + within, end_of);
            match (until - Utc::now()).to_std() {
                Ok(left) => drop(tokio::time::timeout(left, follower.changed()).await),
                Err(_) if fresh_as_of >= Some(until) => return Ok(span.verdict()),
                Err(_) => {
                    fresh_as_of = Some(Utc::now());
                    self.mirror.sync_kinds(&judge.kinds()).await?;
                }
            }
        }
    }
}
