//! Runs a step's checks on the cluster, in order. The first that is not true fails the step.

use std::collections::BTreeMap;
use std::time::Instant;

use super::polled::{only_on_loopback, poll};
use super::{availability, span};
use crate::action::Packages;
use crate::check::{self, CheckError, Judge, Measured, SavedState};
use crate::kube::Snapshot;
use crate::record::{CheckResult, Event, Status, Truth, Verdict};
use crate::scenario::{Check, ClusterCheck, ClusterSubject, Step, Subject};
use crate::walk::explain::advice;
use crate::walk::failure::{Result, WalkFailure};
use crate::walk::pulls;
use crate::walk::session::Session;
use crate::walk::step::action_result::Acted;

#[derive(Default)]
pub struct ClusterChecks {
    /// What `save` kept, by name, for a later `sameAs`.
    saved: BTreeMap<String, SavedState>,
}

impl ClusterChecks {
    pub async fn run(
        &mut self,
        Acted(session, step, result): Acted<'_>,
        packages: &mut Packages,
        probed: Vec<Measured>,
    ) -> Result<()> {
        let mut probed = probed.into_iter();
        let (mirror, output) = (&session.mirror, &result.output);
        for check in &step.expect {
            let started = Instant::now();
            announce(session, check);
            let mut measured = match &check.subject {
                _ if availability::runs_beside_the_action(check) => probed
                    .next()
                    .unwrap_or_else(|| Verdict::unknown("it was not tried").into()),
                Subject::Cluster(subject) => {
                    let mut package = None;
                    if let ClusterSubject::Crds(crds) = &subject.on
                        && let Some(key) = &crds.matches
                    {
                        let ctx = session.deploy_context(&session.cluster.runner, step.timeout);
                        package = Some(session.action_context(&ctx, packages).latest(key).await?);
                    }
                    let judge = Judge {
                        check: subject,
                        saved: subject.same_as.as_ref().and_then(|it| self.saved.get(it)),
                        package_crds: package
                            .as_ref()
                            .map_or(&[], |package| &package.contents.crds),
                        namespaces: &check::expected_namespaces(&session.scenario, &mirror.now()),
                    };
                    let verdict = match check.holds {
                        _ if check.throughout => span::throughout(mirror, &judge, result).await?,
                        None => eventually(session, &judge, check).await?,
                        Some(length) => {
                            let within = session.pulls.clock.deadline(check.timeout());
                            span::holds(mirror, &judge, &within, length, result).await?
                        }
                    };
                    self.save(subject, &mirror.now());
                    verdict.into()
                }
                Subject::Logs(_) | Subject::Http(_) | Subject::Command(_) => match check.holds {
                    Some(length) => availability::holds(session, check, length).await,
                    None => poll(session, check).await.into(),
                },
                Subject::Output(text) => {
                    check::text::judge(text, &output.text, output.is_truncated).into()
                }
                Subject::Changes(_) | Subject::Leftovers(_) | Subject::Finding(_) => continue,
            };
            if let Subject::Http(http) = &check.subject
                && measured.verdict.is_true()
                && let Some(unreachable) = only_on_loopback(mirror, http).await
            {
                measured.verdict = unreachable;
            }
            report_verdict(session, check, measured, started)?;
        }
        Ok(())
    }

    /// Saves again once the cluster has settled, so that a later `sameAs` sees no late change.
    pub fn save_settled(&mut self, step: &Step, settled: &Snapshot) {
        for check in &step.expect {
            if let Subject::Cluster(subject) = &check.subject {
                self.save(subject, settled);
            }
        }
    }

    fn save(&mut self, check: &ClusterCheck, now: &Snapshot) {
        if let Some(name) = &check.save
            && let Ok(saved) = SavedState::capture(&check.on, now)
        {
            self.saved.insert(name.clone(), saved);
        }
    }
}

/// It starts and, unless true, ends with a fresh read, so that no verdict rests on a late watch.
async fn eventually(session: &Session<'_>, judge: &Judge<'_>, check: &Check) -> Result<Verdict> {
    let (mirror, deadline) = (
        &session.mirror,
        session.pulls.clock.deadline(check.timeout()),
    );
    mirror.sync_kinds(&judge.kinds()).await?;
    let decided = |now: &Snapshot| match judge.judge(now) {
        Ok(verdict) if verdict.is_true() || judge.is_lost(now) => Some(verdict),
        Err(invalid @ CheckError::Invalid(_)) => Some(invalid.into()),
        _ => None,
    };
    if let Some(verdict) = mirror.until(&deadline, decided).await {
        return Ok(verdict);
    }
    let now = mirror.sync_kinds(&judge.kinds()).await?;
    Ok(judge.judge(&now).unwrap_or_else(Verdict::from))
}

/// Shows on the terminal that the walk is waiting for the check.
pub fn announce(session: &Session, check: &Check) {
    let what = format!("this: {}", check::expectation(check));
    session.recorder().waiting(&what);
}

/// Records the verdict, and fails unless it is true.
pub fn report_verdict(
    session: &Session,
    check: &Check,
    Measured {
        verdict: Verdict { truth, seen },
        gaps,
    }: Measured,
    started: Instant,
) -> Result<()> {
    let file = check
        .included_file
        .as_ref()
        .map(|file| format!(" of {}", file.display()));
    let place = check
        .line
        .map(|line| format!(" at line {line}{}", file.as_deref().unwrap_or_default()));
    let place = place.unwrap_or_default();
    let result = CheckResult {
        expected: check::expectation(check),
        seen,
        truth,
        line: check.line.filter(|_| file.is_none()),
        gaps,
        seconds: started.elapsed().as_secs_f64(),
    };
    let mut details = result.quoted();
    session.emit(Event::Check(result));
    let (status, what) = match truth {
        Truth::True => return Ok(()),
        Truth::False => (Status::Failed, "failed"),
        Truth::Unknown => (Status::Error, "could not be decided"),
    };
    let is_on_the_cluster = matches!(
        check.subject,
        Subject::Cluster(_) | Subject::Logs(_) | Subject::Http(_) | Subject::Command(_)
    );
    if truth == Truth::False && is_on_the_cluster {
        details += &advice::on_failure(&[], false, session);
    }
    let problem = format!("The check{place} {what}.\n{details}");
    let failure = WalkFailure {
        about: check::objects_of(check, &session.mirror.now()),
        ..WalkFailure::new(status, problem)
    };
    Err(match is_on_the_cluster {
        true => pulls::unless_obstructed(failure, session),
        false => failure,
    })
}
