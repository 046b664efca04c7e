//! `throughout` and `holds` on `http` and `command`: tries the check again and again, and measures the gaps.

mod stopwatch;

use std::time::{Duration, Instant};

use chrono::Utc;
use futures::future::join_all;
use tokio_util::sync::CancellationToken;

use super::polled::{lacks_containers, poll_timed, try_once};
use crate::check::{Measured, Tries, Wait};
use crate::record::Verdict;
use crate::scenario::{Check, Step, Subject};
use crate::walk::failure::Result;
use crate::walk::session::Session;
use crate::walk::step::action_result::ActionResult;
use stopwatch::Stopwatch;

const PAUSE: Duration = Duration::from_millis(100);
/// How long past `maxGap` to wait for the end of a gap, only to report its length.
const MAX_MEASURING: Duration = Duration::from_secs(10);

/// Whether it is measured by [`probe_beside`].
pub fn runs_beside_the_action(check: &Check) -> bool {
    check.throughout && matches!(check.subject, Subject::Http(_) | Subject::Command(_))
}

/// Runs `action` under the step's probes. Their results are in the order of the checks, unless it failed.
pub async fn probe_beside(
    action: impl Future<Output = Result<ActionResult>>,
    session: &Session<'_>,
    step: &Step,
) -> Result<(ActionResult, Vec<Measured>)> {
    let checks = Vec::from_iter(step.expect.iter().filter(|it| runs_beside_the_action(it)));
    let first_tries = join_all(checks.iter().map(|check| begin(session, check))).await;
    let ended = CancellationToken::new();
    let probe = async |(check, first): (&Check, Result<Tries, Verdict>)| match first {
        Ok(tries) => measure(session, check, tries, |_| ended.is_cancelled()).await,
        Err(verdict) => verdict.into(),
    };
    let probes = join_all(checks.into_iter().zip(first_tries).map(probe));
    let abandoned = CancellationToken::new();
    let action = async {
        let result = action.await;
        ended.cancel();
        if !result.as_ref().is_ok_and(|it| it.outcome.is_ok()) {
            abandoned.cancel();
        }
        result
    };
    let (result, measured) = tokio::join!(action, abandoned.run_until_cancelled(probes));
    Ok((result?, measured.unwrap_or_default()))
}

/// The hold begins when the check is first true, after the action.
pub async fn holds(session: &Session<'_>, check: &Check, length: Duration) -> Measured {
    let (first, first_length) = poll_timed(session, check).await;
    if !first.is_true() {
        return first.into();
    }
    let started = Instant::now();
    let is_over = |has_failed: bool| has_failed || started.elapsed() >= length;
    let tries = Tries::new(Utc::now(), first_length);
    measure(session, check, tries, is_over).await
}

async fn begin(session: &Session<'_>, check: &Check) -> Result<Tries, Verdict> {
    lacks_containers(session, check).map_or(Ok(()), Err)?;
    let (began, started) = (Utc::now(), Instant::now());
    match try_once(session, check).await.unwrap_or_else(Verdict::from) {
        first if first.is_true() => Ok(Tries::new(began, started.elapsed())),
        first => Err(Verdict {
            seen: format!("it was not true when the action began: {}", first.seen),
            ..first
        }),
    }
}

/// Goes on until a try has begun after `is_over`, and the last gap has ended or is far too long.
/// `is_over` is told whether a gap has been too long.
async fn measure(
    session: &Session<'_>,
    check: &Check,
    mut tries: Tries,
    is_over: impl Fn(bool) -> bool,
) -> Measured {
    let (mut has_failed, far_too_long) = (false, check.max_gap + MAX_MEASURING);
    loop {
        tokio::time::sleep(PAUSE).await;
        let (began, is_last) = (Utc::now(), is_over(has_failed));
        let (pace, mut stopwatch) = (tries.pace(), Stopwatch::start());
        let is_hopeless =
            |wait: Wait| pace.hang(wait).is_some_and(|it| it > far_too_long) && is_over(true);
        let answer = tokio::select! {
            biased;
            answer = try_once(session, check) => Some(answer.unwrap_or_else(Verdict::from)),
            () = stopwatch.run(pace, is_hopeless) => None,
        };
        let Some(verdict) = answer else {
            tries.add_unanswered(began, stopwatch.read());
            return tries.judge(check.max_gap, Utc::now());
        };
        tries.add(began, stopwatch.read(), verdict);
        has_failed |= tries.last_gap(Utc::now()) > check.max_gap;
        let failing_for = tries.failing_for(Utc::now());
        if is_last && failing_for.is_none_or(|length| length > far_too_long) {
            return tries.judge(check.max_gap, Utc::now());
        }
    }
}
