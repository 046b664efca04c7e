//! Trying a server again that fails for now.

use std::time::Duration;

use tokio::time::Instant;

use crate::complaint::Outage;
use crate::network::NetworkFault;
use crate::process::{Finished, Runner};
use crate::record::{Exit, Wait};

/// No try starts this long after the first has failed. A try can be slow: Helm waits two minutes for
/// an answer, and asks a registry six times by itself.
const PATIENCE: Duration = Duration::from_secs(90);

impl Outage {
    /// For a command that failed, and that can only be slow for a server.
    pub fn of_command(finished: &Finished, server: &str) -> Option<Self> {
        match finished.exit {
            Exit::Code(_) => Self::in_output(&finished.output, server),
            Exit::TimedOut => Some(Self {
                fault: NetworkFault::Timeout,
                server: server.to_owned(),
            }),
            Exit::Signal(_) | Exit::NotStarted | Exit::Stopped => None,
        }
    }

    /// The pause after so many retries, which have taken `spent`. `None` if it is time to give up.
    fn pause(&self, first: Duration, retries: u32, spent: Duration) -> Option<Duration> {
        // A server that answers may need a while; a wrong address stays wrong.
        let max_retries = match self.fault {
            NetworkFault::RateLimited | NetworkFault::ServerError => 6,
            NetworkFault::Dns | NetworkFault::Timeout | NetworkFault::Connection => 3,
        };
        let pause = first * 2u32.pow(retries);
        (retries < max_retries && spent + pause < PATIENCE).then_some(pause)
    }

    /// What the server did.
    fn cause(&self) -> &'static str {
        match self.fault {
            NetworkFault::RateLimited => "limits the rate of requests",
            NetworkFault::ServerError => "answered with an error of its own",
            NetworkFault::Dns => "was not found in DNS",
            NetworkFault::Timeout => "did not answer in time",
            NetworkFault::Connection => "refused or broke the connection",
        }
    }
}

/// Repeats `attempt` while it ends in an outage, and returns the last result. A stop ends the pause,
/// and the next attempt must then end at once, as a command does.
pub async fn outlast<T, F: Future<Output = T>>(
    runner: &Runner,
    mut attempt: impl FnMut() -> F,
    outage_of: impl Fn(&T) -> Option<Outage>,
) -> T {
    let mut result = attempt().await;
    let (first_failure, mut retries) = (Instant::now(), 0);
    while let Some(outage) = outage_of(&result)
        && let Some(pause) = outage.pause(runner.retry_pause, retries, first_failure.elapsed())
    {
        let (server, cause, recorder) = (&outage.server, outage.cause(), &runner.recorder);
        let length = humantime::format_duration(pause);
        recorder.notice(format!("{server} {cause}. Trying again in {length}."));
        recorder.waiting(Wait::from(server).with_details(&format!(", which {cause}")));
        let pause = tokio::time::sleep(pause);
        runner.stop.run_until_cancelled(pause).await;
        (result, retries) = (attempt().await, retries + 1);
    }
    result
}

#[cfg(test)]
mod tests {
    use std::pin::pin;

    use futures::FutureExt;

    use super::NetworkFault::*;
    use super::*;
    use crate::process::Env;
    use crate::record::Recorder;

    #[tokio::test]
    async fn a_stop_ends_the_pause() {
        let recorder = Recorder::detached(Vec::new());
        let runner = Runner::new(Env::scrubbed(), recorder, Default::default());
        let attempt = || std::future::ready(runner.stop.is_cancelled());
        let outage = Outage::in_output("connection refused", "r.test");
        let mut tries = pin!(outlast(&runner, attempt, |is_stopped| outage
            .clone()
            .filter(|_| !is_stopped)));
        assert_eq!(tries.as_mut().now_or_never(), None);
        runner.stop.cancel();
        assert_eq!(tries.now_or_never(), Some(true));
    }

    #[test]
    fn slow_tries_are_fewer_but_there_is_always_a_second() {
        let retries = |fault, each_try| {
            let server = String::new();
            let (outage, mut retries, mut spent) = (Outage { fault, server }, 0, Duration::ZERO);
            while let Some(pause) = outage.pause(Duration::from_secs(1), retries, spent) {
                (retries, spent) = (retries + 1, spent + pause + Duration::from_secs(each_try));
            }
            retries
        };
        assert_eq!(retries(RateLimited, 0), 6);
        assert_eq!(retries(RateLimited, 8), 5);
        assert_eq!(retries(Timeout, 120), 1);
    }
}
