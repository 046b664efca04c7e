//! The question that `--debug` asks on the terminal.

use std::io;

use tokio::sync::oneshot;

use super::Console;
use super::summary::quoted;
use crate::process::Cmd;
use crate::report::one_line;
use crate::walk::{Answer, Debugger, Pause};

const QUESTION: &str =
    "  [r]etry the step as the files have it now, [g]o on with the next, or [e]nd the walk?";

pub struct Prompt(pub Console);

#[async_trait::async_trait(?Send)]
impl Debugger for Prompt {
    async fn ask(&self, pause: &Pause) -> Answer {
        let (console, paused) = (&self.0, self.0.pause_live());
        let kubeconfig = Cmd::new(&pause.kubeconfig).line();
        paused.say(&format!(
            "\nPaused at “{}”.\n{}\n  The cluster {} is running. To reach it from another terminal:\n    export KUBECONFIG={kubeconfig}",
            one_line(&pause.step),
            quoted(&pause.problem, console).join("\n"),
            pause.cluster,
        ));
        loop {
            paused.say(QUESTION);
            let Some(line) = read_line().await else {
                return Answer::End;
            };
            match line.trim().to_lowercase().as_str() {
                "r" | "retry" => return Answer::Retry,
                "g" | "go" | "go on" | "c" | "continue" => return Answer::GoOn,
                "e" | "end" | "q" | "quit" => return Answer::End,
                _ => {}
            }
        }
    }
}

/// `None` at the end of the input. On a thread of its own, since the runtime would wait for one of its pool.
async fn read_line() -> Option<String> {
    let (sender, line) = oneshot::channel();
    let read = move || sender.send(io::stdin().lines().next().and_then(Result::ok));
    std::thread::Builder::new().spawn(read).ok()?;
    line.await.ok()?
}
