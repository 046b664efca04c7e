//! A step that failed only for what this cluster lacks is not tested.

use crate::finding::limits::Lack;
use crate::record::{Aspect, Event, Status};
use crate::walk::failure::WalkFailure;
use crate::walk::session::Session;

const MAX_LACKS: usize = 5;

/// Records what is missing, with the remedies, and makes the step a skipped one.
pub fn skip(failure: WalkFailure, lacks: &[Lack], session: &Session) -> WalkFailure {
    record(lacks, session);
    let problem = format!(
        "This cluster lacks what the package needs.\n{}",
        failure.problem
    );
    WalkFailure::new(Status::Skipped, problem)
}

pub fn record(lacks: &[Lack], session: &Session) {
    for lack in lacks.iter().take(MAX_LACKS) {
        let text = lack.explanation(session.plan.file.is_none());
        session.emit(Event::not_covered(Aspect::Cluster, text));
    }
}
