//! Children in a process group of their own, so that grandchildren can be stopped too.

use std::fs::File;
use std::io::{self, Write};
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::time::Duration;

use nix::sys::signal::{Signal, killpg};
use nix::unistd::Pid;
use tokio::sync::watch;

use super::group_note::GroupNote;
use super::{Cmd, Env, relay};
use crate::record::Exit;

/// A running program and all that it started. Dropping it kills them.
pub struct Daemon {
    /// `None` once the group was killed: its id may then be reused.
    group: Option<Pid>,
    exit: watch::Receiver<Option<Exit>>,
    _note: Option<GroupNote>,
}

impl Daemon {
    /// Starts `cmd` with stderr, and stdout unless it goes to a file, written to `output`.
    pub(super) fn start(cmd: &Cmd, env: &Env, output: File) -> io::Result<Self> {
        let mut env = env.clone();
        env.vars.extend(cmd.env.iter().cloned());
        let here = std::env::current_dir()?;
        let program = which::which_in(&cmd.program, env.get("PATH"), &here)
            .map_err(|_| io::Error::new(io::ErrorKind::NotFound, "it is not on PATH"))?;
        let stdin = match &cmd.stdin {
            Some(file) if cmd.has_only_pipes => relay::from(File::open(file)?)?,
            Some(file) => File::open(file)?,
            None => File::open("/dev/null")?,
        };
        let mut relayed = None;
        let stdout = match (&cmd.stdout, &cmd.terminal) {
            (Some(file), _) if cmd.has_only_pipes => {
                let (pipe, copying) = relay::to(File::create(file)?)?;
                relayed = Some((copying, output.try_clone()?));
                pipe
            }
            (Some(file), _) => File::create(file)?,
            (None, Some(terminal)) => terminal.try_clone()?.into(),
            (None, None) => output.try_clone()?,
        };
        let handle = duct::cmd(program, &cmd.args)
            .dir(cmd.dir.as_ref().unwrap_or(&here))
            .full_env(env.vars)
            .stdin_file(stdin)
            .stdout_file(stdout)
            .stderr_file(output)
            .unchecked()
            .before_spawn(|command| {
                command.process_group(0);
                Ok(())
            })
            .start()?;
        let group = handle.pids().first().map(|pid| Pid::from_raw(*pid as i32));
        let (sender, exit) = watch::channel(None);
        // A thread of its own: the runtime would wait for a blocking task at shutdown.
        std::thread::Builder::new().spawn(move || {
            let status = handle.wait().map(|output| output.status).ok();
            let code = status.and_then(|status| status.code()).map(Exit::Code);
            let signal = status.and_then(|status| status.signal()).map(Exit::Signal);
            let mut exit = code.or(signal).unwrap_or(Exit::Stopped);
            if let Some((copying, mut output)) = relayed
                && let Ok(Err(error)) = copying.join()
            {
                let _ = writeln!(output, "cannot write its output: {error}");
                exit = Exit::Code(1);
            }
            sender.send_replace(Some(exit));
        })?;
        let notes = env.group_notes.filter(|_| cmd.script.is_some());
        let _note = notes.and_then(|folder| GroupNote::write(&folder, group?));
        Ok(Self { group, exit, _note })
    }

    /// Waits until the program itself has ended.
    pub fn ended(&self) -> impl Future<Output = Exit> + use<> {
        let mut exit = self.exit.clone();
        async move {
            let ended = exit.wait_for(Option::is_some).await;
            ended.ok().and_then(|exit| *exit).unwrap_or(Exit::Stopped)
        }
    }

    /// Asks the group to end, kills what is left of it after `grace`, and waits for the program.
    pub async fn stop(&mut self, grace: Duration) {
        if let Some(group) = self.group {
            // An error means that the group has already ended.
            let _ = killpg(group, Signal::SIGTERM);
            let _ = tokio::time::timeout(grace, self.ended()).await;
        }
        self.kill();
        self.ended().await;
    }

    /// Waits until the program and all that it started have ended or left the group.
    pub(super) async fn until_empty(&self) {
        while self.group.is_some_and(|group| killpg(group, None).is_ok()) {
            tokio::time::sleep(Duration::from_millis(5)).await;
        }
    }

    pub(super) fn kill(&mut self) {
        if let Some(group) = self.group.take() {
            let _ = killpg(group, Signal::SIGKILL);
        }
    }
}

impl Drop for Daemon {
    fn drop(&mut self) {
        self.kill();
    }
}
