//! Runs commands to their end, and records those that change something.

use std::fs::File;
use std::io;
use std::os::fd::OwnedFd;
use std::path::Path;
use std::time::Duration;

use tokio::io::AsyncReadExt;
use tokio::net::unix::pipe;
use tokio::time::{Instant, sleep_until};
use tokio_util::sync::CancellationToken;

use super::capture::{Capture, last_lines};
use super::{Cmd, Daemon, Env};
use crate::complaint::{Ended, Ending};
use crate::record::{Event, Exit, Recorder};

/// Between SIGTERM and SIGKILL.
const GRACE_PERIOD: Duration = Duration::from_secs(2);
/// How long a background child may hold the pipe, or stay in the group, after the command has ended.
const DRAIN_TIMEOUT: Duration = Duration::from_millis(300);
const FLUSH_INTERVAL: Duration = Duration::from_secs(1);

#[derive(Debug, thiserror::Error)]
pub enum ProcessError {
    #[error("cannot start `{line}`: {source}. `kindwalk doctor` shows what this machine lacks.")]
    Start { line: String, source: io::Error },
    #[error("{}", .0.describe())]
    Failed(Finished),
}

#[derive(Clone, Debug)]
pub struct Finished {
    pub line: String,
    pub exit: Exit,
    /// stdout and stderr in the order written, as plain text. Not masked.
    pub output: String,
    /// The output was over the size limit, and its middle is missing.
    pub is_truncated: bool,
}

impl Finished {
    /// Turns anything but exit code 0 into an error that carries the command and its output.
    pub fn success(self) -> Result<Self, ProcessError> {
        if self.exit.is_success() {
            Ok(self)
        } else {
            Err(ProcessError::Failed(self))
        }
    }

    /// The command, how it ended, and the end of its output.
    pub fn describe(&self) -> String {
        self.ending().to_string()
    }

    pub fn ending(&self) -> Ending {
        let mut script = self.line.lines();
        let first = script.next().unwrap_or_default();
        let more = if script.next().is_some() { " ..." } else { "" };
        let (how, ended) = match self.exit {
            Exit::Code(code) => (Ended::Exited(code), format!("exited with {code}")),
            Exit::TimedOut => (Ended::Killed, self.exit.to_string()),
            other => (Ended::Killed, format!("was {other}")),
        };
        Ending {
            how,
            summary: format!("`{first}{more}` {ended}."),
            details: last_lines(&self.output, 12).trim_end().into(),
        }
    }
}

/// Starts programs in one environment. Dropping a running call kills its process group.
#[derive(Clone)]
pub struct Runner {
    pub env: Env,
    pub recorder: Recorder,
    /// Once this is cancelled, commands end as [`Exit::Stopped`].
    pub stop: CancellationToken,
    /// Before a server that failed is tried again. Each later pause is twice the one before.
    pub retry_pause: Duration,
}

impl Runner {
    /// A copy that can be stopped without this one, and that stops with it.
    pub fn child(&self) -> Self {
        let mut child = self.clone();
        child.stop = self.stop.child_token();
        child
    }

    pub fn new(env: Env, recorder: Recorder, stop: CancellationToken) -> Self {
        Self {
            env,
            recorder,
            stop,
            retry_pause: Duration::from_secs(1),
        }
    }

    /// A runner for clean-up, which an interruption must not stop.
    pub fn unstoppable(&self) -> Self {
        Self {
            stop: CancellationToken::new(),
            ..self.clone()
        }
    }

    /// Runs and records a command that changes something. Any exit code is `Ok`.
    pub async fn run(&self, cmd: &Cmd) -> Result<Finished, ProcessError> {
        let (recorder, command, line) = (&self.recorder, self.recorder.next_command(), cmd.line());
        recorder.emit(Event::CommandStarted { command, line });
        let mut recorded = RecordedCommand {
            recorder,
            command,
            exit: Exit::Stopped,
        };
        let on_output = |text| recorder.emit(Event::Output { command, text });
        let finished = self.execute(cmd, on_output).await;
        recorded.exit = finished.as_ref().map_or(Exit::NotStarted, |f| f.exit);
        finished
    }

    /// Runs a read-only command, such as `--version`, without recording it. Any exit code is `Ok`.
    pub async fn query(&self, cmd: &Cmd) -> Result<Finished, ProcessError> {
        self.execute(cmd, |_| {}).await
    }

    /// Starts a server that writes to `log`, without recording it.
    pub fn spawn(&self, cmd: &Cmd, log: &Path) -> Result<Daemon, ProcessError> {
        let daemon = File::create(log).and_then(|log| Daemon::start(cmd, &self.env, log));
        daemon.map_err(cannot_start(cmd))
    }

    async fn execute(
        &self,
        cmd: &Cmd,
        on_output: impl Fn(String),
    ) -> Result<Finished, ProcessError> {
        let mut finished = Finished {
            line: cmd.line(),
            exit: Exit::Stopped,
            output: String::new(),
            is_truncated: false,
        };
        if self.stop.is_cancelled() {
            return Ok(finished);
        }
        let (mut child, mut reader) = self.start_piped(cmd).map_err(cannot_start(cmd))?;
        let mut capture = Capture::default();
        let mut keep = |text: String| {
            if !text.is_empty() {
                finished.output.push_str(&text);
                on_output(text);
            }
        };
        let ended = CancellationToken::new();
        let supervise = async {
            let deadline = cmd.clock.deadline(cmd.timeout);
            let exit = tokio::select! {
                exit = child.ended() => exit,
                () = deadline.passed() => Exit::TimedOut,
                () = self.stop.cancelled() => Exit::Stopped,
            };
            if matches!(exit, Exit::TimedOut | Exit::Stopped) {
                child.stop(GRACE_PERIOD).await;
            }
            ended.cancel();
            // A `setsid` on a script's last line has yet to leave the group.
            let _ = tokio::time::timeout(DRAIN_TIMEOUT, child.until_empty()).await;
            exit
        };
        let read = async {
            let drained = async {
                ended.cancelled().await;
                tokio::time::sleep(DRAIN_TIMEOUT).await;
            };
            tokio::pin!(drained);
            let mut buffer = vec![0; 64 << 10];
            let mut flush = Instant::now() + FLUSH_INTERVAL;
            loop {
                tokio::select! {
                    read = reader.read(&mut buffer) => match read {
                        Ok(0) | Err(_) => return,
                        Ok(count) => capture.push(&buffer[..count]),
                    },
                    () = sleep_until(flush) => {
                        keep(capture.take_delayed());
                        flush = Instant::now() + FLUSH_INTERVAL;
                    }
                    () = &mut drained => break,
                }
            }
            // On an overloaded machine the time can run out before the command's own output was read.
            if let Ok(count) = reader.try_read(&mut buffer) {
                capture.push(&buffer[..count]);
            }
        };
        let (exit, ()) = tokio::join!(supervise, read);
        child.kill();
        keep(capture.take_rest());
        finished.exit = exit;
        finished.is_truncated = capture.is_truncated();
        Ok(finished)
    }

    fn start_piped(&self, cmd: &Cmd) -> io::Result<(Daemon, pipe::Receiver)> {
        let (reader, writer) = io::pipe()?;
        let reader = pipe::Receiver::from_owned_fd(reader.into())?;
        let child = Daemon::start(cmd, &self.env, OwnedFd::from(writer).into())?;
        Ok((child, reader))
    }
}

pub(super) fn cannot_start(cmd: &Cmd) -> impl FnOnce(io::Error) -> ProcessError {
    let line = cmd.line();
    |source| ProcessError::Start { line, source }
}

/// Emits a command's last event when dropped, so also when the command's future is.
struct RecordedCommand<'a> {
    recorder: &'a Recorder,
    command: u64,
    exit: Exit,
}

impl Drop for RecordedCommand<'_> {
    fn drop(&mut self) {
        self.recorder.emit(Event::CommandEnded {
            command: self.command,
            exit: self.exit,
        });
    }
}
