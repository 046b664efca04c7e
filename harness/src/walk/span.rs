//! `holds` and `throughout`: feeds a step's journal to a check, from the step's start.

use std::time::Duration;

use chrono::{DateTime, Utc};

use super::Ending;
use super::action::Acted;
use super::step::Start;
use super::walker::Walker;
use crate::check::{Judge, SpanJudge};
use crate::model::Verdict;

impl Walker<'_> {
    pub fn throughout(&self, judge: &Judge, start: &Start, acted: &Acted) -> Verdict {
        let mut span = SpanJudge::new(judge, start.snapshot.clone(), start.at);
        if span.since.is_none() {
            let seen = format!(
                "it was not true when the action began: {}",
                span.verdict.seen
            );
            return Verdict {
                seen,
                ..span.verdict
            };
        }
        let moments = self.mirror.follow().unread();
        let broken = moments
            .iter()
            .take(acted.moments)
            .find_map(|moment| span.see(moment));
        broken.unwrap_or(span.verdict)
    }

    pub async fn holds(
        &self,
        judge: &Judge<'_>,
        within: Duration,
        length: Duration,
        start: &Start,
        acted: &Acted,
    ) -> Result<Verdict, Ending> {
        let began = Utc::now();
        let mut span = SpanJudge::new(judge, start.snapshot.clone(), start.at);
        // What was true before the action is meant to outlast it, however long it took.
        let was_true = span.since.is_some();
        let end_of = |since: DateTime<Utc>| if was_true { acted.ended } else { since } + length;
        let mut follower = self.mirror.follow();
        let mut fresh_as_of = None;
        loop {
            for moment in follower.unread() {
                // Where the hold ends now, what is heard late may still have happened in time.
                let is_past = span
                    .since
                    .map(end_of)
                    .is_some_and(|end| end < began && moment.at > end);
                if is_past {
                    return Ok(span.verdict);
                }
                if let Some(broken) = span.see(&moment) {
                    return Ok(broken);
                }
            }
            let until = span.since.map_or(began + within, end_of);
            match (until - Utc::now()).to_std() {
                Ok(left) => drop(tokio::time::timeout(left, follower.changed()).await),
                Err(_) if fresh_as_of >= Some(until) => return Ok(span.verdict),
                Err(_) => {
                    fresh_as_of = Some(Utc::now());
                    self.mirror.sync_kinds(&[judge.kind()]).await?;
                }
            }
        }
    }
}
