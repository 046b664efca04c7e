//! An exploration that runs on a thread of its own.

use std::cell::LazyCell;
use std::time::Instant;

use tokio::sync::oneshot;
use tokio::task::JoinHandle;
use tokio_util::sync::DropGuard;

use super::early::EarlyLook;
use super::render::Helm;
use super::request::{ExploreError, Explored, Request, Server};
use super::run::Run;
use crate::process::Runner;

/// Dropping it stops the work.
pub struct Exploration {
    server: oneshot::Sender<Server>,
    task: JoinHandle<Result<Explored, ExploreError>>,
    looking_early: DropGuard,
    _running: DropGuard,
}

impl Exploration {
    /// Begins with what needs only Helm, which must be on the runner's `PATH`.
    pub fn start(request: Request, runner: &Runner) -> Self {
        let (runner, (server, awaited)) = (runner.child(), oneshot::channel());
        let early = runner.child();
        let [_running, looking_early] = [&runner, &early].map(|it| it.stop.clone().drop_guard());
        let deadline = Instant::now() + request.budget * 3 / 4;
        let [helm, mut early] = [runner, early].map(|it| Helm::new(&request, it, deadline));
        early.paths = helm.paths.clone();
        let work = move || {
            let awaited = LazyCell::new(|| helm.off_the_clock(|| awaited.blocking_recv().ok()));
            let tell = request.tell_early.as_deref();
            Run {
                request: &request,
                helm: &helm,
                server: &|| awaited.clone().ok_or(ExploreError::Stopped),
                early: tell.map(|tell| EarlyLook { helm: &early, tell }),
            }
            .explore()
        };
        Self {
            server,
            task: tokio::task::spawn_blocking(work),
            looking_early,
            _running,
        }
    }

    pub async fn finish(self, server: Server) -> Result<Explored, ExploreError> {
        drop(self.looking_early);
        // One that found nothing to render has ended without it.
        let _ = self.server.send(server);
        match self.task.await.map_err(|it| it.try_into_panic()) {
            Ok(explored) => explored,
            Err(Ok(panic)) => std::panic::resume_unwind(panic),
            Err(Err(_)) => Err(ExploreError::Stopped),
        }
    }
}
