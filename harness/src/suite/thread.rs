//! Runs a walk on its own thread, so that a panic in it harms no other walk.

use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;
use std::time::Duration;

const TICK: Duration = Duration::from_millis(100);
/// As much as a main thread has: a walk's future is large in a debug build.
const STACK_BYTES: usize = 8 << 20;

/// Calls `tick` several times a second until `work` ends.
pub fn run_isolated<T: Send>(
    name: &str,
    work: impl FnOnce() -> T + Send,
    tick: impl Fn(),
) -> Result<T, String> {
    thread::scope(|scope| {
        let builder = thread::Builder::new().name(name.into());
        // Dropped when the work ends, even by a panic.
        let (running, ended) = mpsc::channel::<()>();
        let work = move || {
            let _running = running;
            work()
        };
        let working = builder.stack_size(STACK_BYTES).spawn_scoped(scope, work);
        let working = working.map_err(|error| format!("cannot start a thread: {error}"))?;
        while ended.recv_timeout(TICK) == Err(RecvTimeoutError::Timeout) {
            tick();
        }
        working.join().map_err(|panic| {
            let text = panic.downcast_ref::<String>().map(String::as_str);
            let text = text.or(panic.downcast_ref::<&str>().copied());
            format!(
                "kindwalk itself failed, which is a bug: {}\n\
                 `kindwalk report` makes a report of what the walk had recorded.",
                text.unwrap_or("it panicked")
            )
        })
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_panic_becomes_a_problem_that_quotes_it() {
        let problem =
            run_isolated::<()>("walk", || panic!("index out of bounds"), || {}).unwrap_err();
        assert!(problem.contains("a bug: index out of bounds"), "{problem}");
    }
}
