//! A server that fails for now, and trying it again.

use std::fmt;
use std::sync::LazyLock;
use std::time::Duration;

use backon::BackoffBuilder;
use regex::Regex;
use tokio::time::Instant;

use crate::network::NetworkFault;
use crate::process::{Finished, Runner};
use crate::record::Exit;
use crate::server::Server;

/// No try starts this long after the first has failed. A try can be slow: Helm waits two minutes for
/// an answer, and asks a registry six times by itself.
const PATIENCE: Duration = Duration::from_secs(90);
/// Unit tests take the same pauses, only shorter.
const HASTE: u32 = if cfg!(test) { 100 } else { 1 };

static URL: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r#"https?://[^\s'"]*[^\s'":,]"#).expect("a valid pattern"));

#[derive(Clone, Debug, PartialEq)]
pub struct Outage {
    pub fault: NetworkFault,
    pub server: String,
}

impl Outage {
    /// The one that a program tells of. A URL on that line says where, since a redirect or an index
    /// may have led away from `server`.
    pub fn in_output(output: &str, server: &str) -> Option<Self> {
        output.lines().rev().find_map(|line| {
            let fault = NetworkFault::of(line)?;
            let urls = URL.find_iter(line).filter_map(|it| Server::of(it.as_str()));
            let server = urls.last().map_or(server.to_owned(), |it| it.to_string());
            Some(Self { fault, server })
        })
    }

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
    fn pause(&self, retries: usize, spent: Duration) -> Option<Duration> {
        let pause = self.fault.backoff().build().nth(retries)?;
        (spent + pause < PATIENCE).then_some(pause)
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

/// What the server does, and the remedy.
impl fmt::Display for Outage {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.fault.explain(&self.server))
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
        && let Some(pause) = outage.pause(retries, first_failure.elapsed())
    {
        let (server, cause, length) = (
            &outage.server,
            outage.cause(),
            humantime::format_duration(pause),
        );
        runner
            .recorder
            .notice(format!("{server} {cause}. Trying again in {length}."));
        runner.recorder.waiting(&format!("{server}, which {cause}"));
        let pause = tokio::time::sleep(pause / HASTE);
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

    #[test]
    fn the_server_is_the_one_that_the_failing_line_names() {
        #[rustfmt::skip]
        let outputs = [
            ("...Unable to get an update (https://a.test):\n\tunexpected EOF\nError: failed to update: [https://a.test]", Some((Connection, "asked"))),
            ("Error: failed to fetch https://files.test/db-1.0.0.tgz : 429 Slow Down", Some((RateLimited, "https://files.test"))),
            ("Error: GET \"https://r.test/v2/db\": GET \"https://auth.test/token\": response status code 503", Some((ServerError, "https://auth.test"))),
            ("fatal: unable to access 'http://u:p@g.test:81/r.git/': Empty reply from server\n: exit status 128", Some((Connection, "http://g.test:81"))),
            ("ssh: Could not resolve hostname g.test: Name or service not known", Some((Dns, "asked"))),
            ("error: hit 27s timeout running '/usr/bin/git fetch --depth=1 https://g.test/r HEAD'", Some((Timeout, "https://g.test"))),
            ("fatal: repository 'https://g.test/r.git/' not found", None),
        ];
        for (output, expected) in outputs {
            let found = Outage::in_output(output, "asked");
            let found = found.as_ref().map(|it| (it.fault, &*it.server));
            assert_eq!(found, expected, "{output}");
        }
    }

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
            while let Some(pause) = outage.pause(retries, spent) {
                (retries, spent) = (retries + 1, spent + pause + Duration::from_secs(each_try));
            }
            retries
        };
        assert_eq!(retries(RateLimited, 0), 6);
        assert_eq!(retries(RateLimited, 8), 5);
        assert_eq!(retries(Timeout, 120), 1);
    }
}
