//! Uses all that version 0.1.0 made public, as its users could. Later versions must build and run
//! it unchanged, so never edit it: a new API gets a program of its own.

use std::fmt::Debug;
use std::panic::{RefUnwindSafe, UnwindSafe};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use kindwalk::Suite;

fn with_its_traits<T>(value: T) -> T
where
    T: Debug + Send + Sync + Unpin + UnwindSafe + RefUnwindSafe + 'static,
{
    value
}

/// Any type of path will do, and a suite outlives a borrowed one.
fn suites(folder: &str) -> [Suite; 6] {
    let owned = PathBuf::from(folder);
    [
        Suite::new(folder),
        Suite::new(String::from(folder)),
        Suite::new(Path::new(folder)),
        Suite::new(owned.as_os_str()),
        Suite::new(&owned),
        Suite::new(owned),
    ]
}

fn main() -> ExitCode {
    let [suite, others @ ..] = suites("scenarios").map(with_its_traits);
    for other in others {
        assert_eq!(format!("{other:?}"), format!("{suite:?}"));
    }
    let run: fn(Suite) -> ExitCode = Suite::run;
    run(suite)
}
