//! The charts and scenarios that the tests of findings walk, on `local` and on kind.

pub mod audits;
pub mod cases;
pub mod gitops;

use crate::support::{Project, Walked, in_repository};

/// Walks one of the files in scenarios/.
pub fn walk(scenario: &str, provider: &str, flags: &[&str]) -> Walked {
    let project = Project::with_engine();
    let file = in_repository(&format!("tests/findings/scenarios/{scenario}.yaml"));
    let mut run = project.kindwalk(&format!("run --provider {provider}"));
    project.run(run.arg(file).args(flags))
}
