//! Reads the user's data back, and keeps what that has shown.

use std::time::Duration;

use crate::finding::DataCheck;
use crate::kube::ImageRef;
use crate::record::{CoverageGap, Event, Verdict};
use crate::scenario::{Action, Check, Step, Subject};
use crate::walk::check::polled::poll;
use crate::walk::pulls;
use crate::walk::reasons::Doubt;
use crate::walk::session::Session;

const VERIFY_TIMEOUT: Duration = Duration::from_secs(60);
/// What has failed before is seldom only slow.
const VERIFY_AGAIN_TIMEOUT: Duration = Duration::from_secs(10);

#[derive(Clone, Default)]
pub struct Data {
    last: Reading,
    /// The step before whose script `verify` already passed.
    passed_before: Option<String>,
    /// Of the first step after which a missing image may be all that made `verify` fail.
    obstructed: Option<Doubt>,
}

/// What `verify` last said.
#[derive(Clone, Default, PartialEq)]
enum Reading {
    #[default]
    None,
    /// It has failed each time, and this is how it first did.
    NeverPassed(String),
    /// With the images that pods lacked meanwhile. It does not need those.
    Passed(Vec<ImageRef>),
    Failed,
    /// kindwalk deleted the data.
    Discarded,
}

impl Data {
    /// Before a script that writes data. A `verify` that passes without it can say nothing of it.
    pub async fn try_too_early(&mut self, session: &Session<'_>, step: &Step) {
        let is_plain_script = matches!(&step.action, Some(Action::Run(it)) if it.acts_as.is_none());
        if self.last == Reading::None
            && is_plain_script
            && (verify(session, step, Duration::ZERO).await).is_some_and(|it| it.is_true())
        {
            self.passed_before = Some(step.name.clone());
            session.emit(CoverageGap::VerifiedTooEarly(step.name.clone()));
        }
    }

    pub async fn read_back(&mut self, session: &Session<'_>, step: &Step) -> Option<DataCheck> {
        let within = match self.last {
            Reading::None | Reading::Passed(_) => VERIFY_TIMEOUT,
            Reading::NeverPassed(_) | Reading::Failed => VERIFY_AGAIN_TIMEOUT,
            Reading::Discarded => return None,
        };
        let verdict = verify(session, step, within).await?;
        let (holds, seen) = (verdict.is_true(), verdict.seen);
        let check = match holds {
            true => DataCheck::Holds,
            false => DataCheck::Fails(seen.clone()),
        };
        if !holds || self.passed_before.is_none() {
            session.emit(Event::Verified { holds, seen });
        }
        self.enter(&step.name, check, pulls::missing_images(session))
    }

    /// Returns the check if it tells what the step did to the data. `missing` has each image with its obstacle.
    fn enter(
        &mut self,
        step: &str,
        check: DataCheck,
        missing: Vec<(ImageRef, String)>,
    ) -> Option<DataCheck> {
        let DataCheck::Fails(seen) = &check else {
            let passed = Reading::Passed(missing.into_iter().map(|it| it.0).collect());
            let before = std::mem::replace(&mut self.last, passed);
            return matches!(before, Reading::Passed(_)).then_some(check);
        };
        if self.last == Reading::None {
            self.last = Reading::NeverPassed(seen.clone());
        }
        let Reading::Passed(needless) = &self.last else {
            return None;
        };
        let excuse = missing.into_iter().find(|it| !needless.contains(&it.0));
        self.last = Reading::Failed;
        let Some((_, obstacle)) = excuse else {
            return Some(check);
        };
        let step = step.into();
        (self.obstructed).get_or_insert(Doubt::DataOutOfReach { step, obstacle });
        None
    }

    pub fn discard(&mut self) {
        if matches!(self.last, Reading::Passed(_)) {
            self.last = Reading::Discarded;
        }
    }

    /// At the end of a walk.
    pub fn doubts(&self) -> impl Iterator<Item = Doubt> {
        let never = match &self.last {
            Reading::NeverPassed(seen) => Some(Doubt::DataNeverRead(seen.clone())),
            _ => None,
        };
        let early = self.passed_before.clone().map(Doubt::DataReadTooEarly);
        [early, self.obstructed.clone(), never]
            .into_iter()
            .flatten()
    }
}

async fn verify(session: &Session<'_>, step: &Step, within: Duration) -> Option<Verdict> {
    let mut check = Check::new(Subject::Command(step.verify.clone()?));
    check.within = Some(within.min(step.timeout));
    session.recorder().waiting("the data to be read back");
    Some(poll(session, &check).await)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Whether the data counts as lost when `verify` passes and then fails, and the doubts. Each time, an image may be missing.
    fn fails(before: Option<&str>, after: Option<&str>) -> (bool, Vec<String>) {
        let missing = |image: Option<&str>| {
            Vec::from_iter(image.map(|it| (ImageRef::new(it), format!("No pod can pull {it}."))))
        };
        let mut data = Data::default();
        assert_eq!(data.enter("Write", DataCheck::Holds, missing(before)), None);
        let check = data.enter("Upgrade", DataCheck::Fails("exit 1".into()), missing(after));
        (
            check.is_some(),
            data.doubts().map(|it| it.to_string()).collect(),
        )
    }

    #[test]
    fn an_image_that_was_missing_while_the_data_could_be_read_excuses_nothing() {
        assert_eq!(fails(None, None), (true, vec![]));
        assert_eq!(
            fails(Some("exporter:1"), Some("exporter:1")),
            (true, vec![])
        );
    }

    #[test]
    fn a_failure_that_a_missing_image_may_explain_neither_is_a_loss_nor_passes() {
        let doubt = "The data cannot be read back after “Upgrade”, and a missing image may be the cause. No pod can pull db:2.";
        assert_eq!(fails(None, Some("db:2")), (false, vec![doubt.into()]));
    }
}
