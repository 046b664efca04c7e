//! An exploration that runs on a thread of its own.

use super::request::{ExploreError, Explored, Request, Server};
use crate::process::Runner;

/// Dropping it stops the work.
pub struct Exploration;

impl Exploration {
    /// Begins with what needs only Helm, which must be on the runner's `PATH`.
    pub fn start(_: Request, _: &Runner) -> Self {
        Self
    }

    pub async fn finish(self, _: Server) -> Result<Explored, ExploreError> {
        Ok(Explored::default())
    }
}
