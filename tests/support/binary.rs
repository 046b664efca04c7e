//! The command line, built afresh for whichever test target includes this file:
//! `#[path = "../support/binary.rs"] mod binary;`

#![allow(dead_code, reason = "each test target uses its own part")]

use std::path::Path;
use std::process::Command;

/// The variables that choose tools, and not what a run does.
const INHERITED: [&str; 2] = ["KINDWALK_HOME", "KINDWALK_HELM"];

pub fn path() -> &'static Path {
    Path::new(env!("CARGO_BIN_EXE_kindwalk-under-test"))
}

/// `kindwalk`, without the settings of whoever runs the tests.
pub fn command() -> Command {
    unset(Command::new(path()))
}

/// A test target that runs a `Suite` on `scenarios` in its working folder.
pub fn suite() -> Command {
    unset(Command::new(env!("CARGO_BIN_EXE_suite-under-test")))
}

/// Takes away the variables that would change what kindwalk does or prints.
pub fn unset(mut command: Command) -> Command {
    for (name, _) in std::env::vars_os() {
        let text = name.to_string_lossy();
        let prefixes = ["KINDWALK_", "GITHUB_", "NEXTEST", "CLICOLOR", "RUST_TEST_"];
        if prefixes.iter().any(|prefix| text.starts_with(prefix)) && !INHERITED.contains(&&*text) {
            command.env_remove(&name);
        }
    }
    command
}
