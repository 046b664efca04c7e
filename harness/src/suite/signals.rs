//! The first signal stops the walks and lets them tear down. The second exits at once.

use std::io;
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use tokio::signal::unix::{SignalKind, signal};
use tokio::sync::mpsc;
use tokio_util::sync::CancellationToken;

use super::{Console, ExitStatus, Stream};

/// `timeout`, or a terminal that closes, sends the same signal twice in a row.
const DUPLICATE_WINDOW: Duration = Duration::from_millis(50);

#[derive(Clone, Default)]
pub struct Signals {
    pub stop: CancellationToken,
    first: Arc<OnceLock<ExitStatus>>,
}

impl Signals {
    /// Call it inside the runtime.
    pub fn listen(console: &Console, clean_command: String) -> io::Result<Self> {
        let (sender, received) = mpsc::unbounded_channel();
        for kind in [
            SignalKind::interrupt(),
            SignalKind::terminate(),
            SignalKind::hangup(),
        ] {
            let (mut arrivals, sender) = (signal(kind)?, sender.clone());
            let status = ExitStatus::Signal(kind.as_raw_value() as u8);
            tokio::spawn(async move {
                while arrivals.recv().await.is_some() && sender.send(status).is_ok() {}
            });
        }
        let signals = Self::default();
        let (handler, console) = (signals.clone(), console.clone());
        // Not on the runtime, whose threads may all be busy or stuck in a write.
        std::thread::Builder::new()
            .spawn(move || handler.handle(received, &console, &clean_command))?;
        Ok(signals)
    }

    pub fn exit_status(&self) -> Option<ExitStatus> {
        self.first.get().copied()
    }

    fn handle(
        &self,
        mut received: mpsc::UnboundedReceiver<ExitStatus>,
        console: &Console,
        clean_command: &str,
    ) {
        let Some(first) = received.blocking_recv() else {
            return;
        };
        self.first.get_or_init(|| first);
        self.stop.cancel();
        std::thread::sleep(DUPLICATE_WINDOW);
        while received.try_recv().is_ok() {}
        console.write(
            Stream::Err,
            "Stopping, and removing the clusters. Press Ctrl-C again to leave at once.",
        );
        let mut later = std::iter::from_fn(|| received.blocking_recv());
        let second = match later.next() {
            Some(second) if is_one_cancel(first, second) => later.next(),
            second => second,
        };
        if let Some(second) = second {
            console.end_live();
            let advice = format!("\nClusters may be left. To remove them, run: {clean_command}\n");
            // A failure to write this could not be reported anywhere.
            let _ = Stream::Err.write(&advice);
            std::process::exit(second.code().into());
        }
    }
}

/// GitHub cancels a step with SIGINT, and with SIGTERM 7.5 s later. The teardown needs the time that is left.
fn is_one_cancel(first: ExitStatus, second: ExitStatus) -> bool {
    let of = |kind: SignalKind| ExitStatus::Signal(kind.as_raw_value() as u8);
    (first, second) == (of(SignalKind::interrupt()), of(SignalKind::terminate()))
}
