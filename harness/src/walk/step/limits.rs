//! A step that failed only for what this cluster lacks is not tested.

use crate::finding::limits::Lack;
use crate::record::CoverageGap;
use crate::walk::session::Session;

const MAX_LACKS: usize = 5;

/// Records what is missing, with the remedies.
pub fn record(lacks: &[Lack], session: &Session) {
    for lack in lacks.iter().take(MAX_LACKS) {
        let explanation = lack.explanation(session.plan.file.is_none());
        session.emit(CoverageGap::ClusterLacks { explanation });
    }
}
