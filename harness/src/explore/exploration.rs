//! An exploration that runs on a thread of its own.

use std::cell::LazyCell;
use std::time::Instant;

use tokio::runtime::Handle;
use tokio::sync::oneshot;
use tokio::task::JoinHandle;
use tokio_util::sync::DropGuard;

use super::render::Helm;
use super::request::{ExploreError, Explored, Request, Server};
use super::run::Run;
use crate::process::Runner;

/// Dropping it stops the work.
pub struct Exploration {
    server: oneshot::Sender<Server>,
    task: JoinHandle<Result<Explored, ExploreError>>,
    _running: DropGuard,
}

impl Exploration {
    /// Begins with what needs only Helm, which must be on the runner's `PATH`.
    pub fn start(request: Request, runner: &Runner) -> Self {
        let (mut runner, (server, awaited)) = (runner.clone(), oneshot::channel());
        runner.stop = runner.stop.child_token();
        let _running = runner.stop.clone().drop_guard();
        let helm = Helm {
            runner,
            runtime: Handle::current(),
            scratch: request.scratch.clone(),
            working_dir: request.working_dir.clone(),
            deadline: (Instant::now() + request.budget * 3 / 4).into(),
            ran_out_of_time: false.into(),
            spent: 0.into(),
            paths: 0.into(),
        };
        let work = move || {
            // The wait for the cluster takes nothing from the budget.
            let awaited = LazyCell::new(|| {
                let began = Instant::now();
                let server = awaited.blocking_recv().ok();
                *helm.deadline.lock() += began.elapsed();
                server
            });
            let server = &|| awaited.clone().ok_or(ExploreError::Stopped);
            Run {
                request: &request,
                helm: &helm,
                server,
            }
            .explore()
        };
        Self {
            server,
            task: tokio::task::spawn_blocking(work),
            _running,
        }
    }

    pub async fn finish(self, server: Server) -> Result<Explored, ExploreError> {
        // One that found nothing to render has ended without it.
        let _ = self.server.send(server);
        match self.task.await.map_err(|it| it.try_into_panic()) {
            Ok(explored) => explored,
            Err(Ok(panic)) => std::panic::resume_unwind(panic),
            Err(Err(_)) => Err(ExploreError::Stopped),
        }
    }
}
