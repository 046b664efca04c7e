//! Runs a step's checks in order. The first that is not true ends the step.

use std::sync::Arc;
use std::time::Instant;

use super::WalkFailure;
use super::action::ActionResult;
use super::step::Start;
use super::walker::Walker;
use crate::check::{self, CheckError, Judge, SavedState};
use crate::model::{Event, Snapshot, Status, Truth, Verdict};
use crate::package::Rendered;
use crate::scenario::{Check, ClusterCheck, ClusterSubject, CrdsCheck, Span, Step, Subject};

impl Walker<'_> {
    pub async fn checks_on_the_cluster(
        &mut self,
        step: &Step,
        start: &Start,
        acted: &ActionResult,
    ) -> Result<(), WalkFailure> {
        for check in &step.expect {
            let started = Instant::now();
            self.recorder()
                .waiting(&format!("this: {}", check::expectation(check)));
            let verdict = match &check.subject {
                Subject::Cluster(subject) => {
                    let package = self.package_to_match(subject, step).await?;
                    let judge = Judge {
                        check: subject,
                        saved: subject
                            .same_as
                            .as_ref()
                            .and_then(|name| self.saved.get(name)),
                        package_crds: package.as_ref().map_or(&[], |package| &package.crds),
                    };
                    let verdict = match check.span {
                        None => self.eventually(&judge, check).await?,
                        Some(Span::Holds(length)) => {
                            self.holds(&judge, check.timeout(), length, start, acted)
                                .await?
                        }
                        Some(Span::Throughout) => self.throughout(&judge, start, acted).await?,
                    };
                    self.save(subject, &self.mirror.now());
                    verdict
                }
                Subject::Logs(logs) => self.probe(check, async || self.read_logs(logs).await).await,
                Subject::Http(http) => self.probe(check, async || self.call(http).await).await,
                Subject::Output(matchers) => {
                    check::text::judge(matchers, &acted.printed.text, acted.printed.is_truncated)
                }
                Subject::Changes(_) | Subject::Leftovers(_) | Subject::Finding(_) => continue,
            };
            self.conclude(check, verdict, started)?;
        }
        Ok(())
    }

    /// `save` keeps what a check saw once the cluster has settled.
    pub fn save_again(&mut self, step: &Step) {
        let settled = self.latest.snapshot.clone();
        for check in &step.expect {
            if let Subject::Cluster(subject) = &check.subject {
                self.save(subject, &settled);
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

    async fn package_to_match(
        &mut self,
        check: &ClusterCheck,
        step: &Step,
    ) -> Result<Option<Arc<Rendered>>, WalkFailure> {
        let ClusterSubject::Crds(CrdsCheck {
            matches: Some(key), ..
        }) = &check.on
        else {
            return Ok(None);
        };
        let (mirror, files) = (self.mirror.clone(), self.files.clone());
        let act = self.act(&mirror, &files, step.timeout);
        Ok(Some(self.packages.latest(key, &act).await?))
    }

    /// It starts and, unless true, ends with a fresh read, so that no verdict rests on a late watch.
    async fn eventually(&self, judge: &Judge<'_>, check: &Check) -> Result<Verdict, WalkFailure> {
        let deadline = tokio::time::Instant::now() + check.timeout();
        self.mirror.sync_kinds(&judge.kinds()).await?;
        let decided = |now: &Snapshot| match judge.judge(now) {
            Ok(verdict) if verdict.is_true() => Some(verdict),
            Err(misuse @ CheckError::Invalid(_)) => Some(misuse.into()),
            _ => None,
        };
        if let Some(verdict) = self.mirror.until(deadline, decided).await {
            return Ok(verdict);
        }
        let now = self.mirror.sync_kinds(&judge.kinds()).await?;
        Ok(judge.judge(&now).unwrap_or_else(Verdict::from))
    }

    pub fn conclude(
        &self,
        check: &Check,
        Verdict { truth, seen }: Verdict,
        started: Instant,
    ) -> Result<(), WalkFailure> {
        let expected = check::expectation(check);
        let place = check
            .line
            .map(|line| format!(" at line {line}"))
            .unwrap_or_default();
        let sides = format!(
            "Expected: {expected}\nSeen:     {}",
            seen.replace('\n', "\n          ")
        );
        self.tell(Event::Check {
            expected,
            seen,
            truth,
            line: check.line,
            seconds: started.elapsed().as_secs_f64(),
        });
        match truth {
            Truth::True => Ok(()),
            Truth::False => {
                let start_failures = matches!(
                    check.subject,
                    Subject::Cluster(_) | Subject::Logs(_) | Subject::Http(_)
                )
                .then(|| super::advice::on_failure("", &self.mirror.now(), self.is_simulated()));
                Err(WalkFailure::new(
                    Status::Failed,
                    format!(
                        "The check{place} failed.\n{sides}{}",
                        start_failures.unwrap_or_default()
                    ),
                ))
            }
            Truth::Unknown => Err(WalkFailure::new(
                Status::Error,
                format!("The check{place} could not be decided.\n{sides}"),
            )),
        }
    }
}
