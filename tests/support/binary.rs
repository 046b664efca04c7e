//! The command line and the test programs, as cargo built them for these tests.

use std::ffi::OsString;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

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

/// A program that uses the public API of version 0.1.0.
pub fn public_api_v0_1() -> Command {
    unset(Command::new(env!("CARGO_BIN_EXE_public-api-v0-1")))
}

/// Removes the variables that would change what kindwalk does or prints.
pub fn unset(mut command: Command) -> Command {
    for (name, _) in env::vars_os() {
        let text = name.to_string_lossy();
        let prefixes = ["KINDWALK_", "GITHUB_", "NEXTEST", "CLICOLOR", "RUST_TEST_"];
        if (text == "CI" || prefixes.iter().any(|prefix| text.starts_with(prefix)))
            && !INHERITED.contains(&&*text)
        {
            command.env_remove(&name);
        }
    }
    // kubectl and helm are done before they need to collect garbage, and the tests fill every processor.
    // The benchmark shares this file, and must time the tools as users run them.
    if env!("CARGO_CRATE_NAME") != "speed" {
        command.env("GOGC", "800").env("GOMAXPROCS", "1");
    }
    command
}

/// This process's `PATH`, with these folders in front.
pub fn path_with(folders: impl IntoIterator<Item = PathBuf>) -> OsString {
    let path = env::var_os("PATH").unwrap();
    env::join_paths(folders.into_iter().chain(env::split_paths(&path))).unwrap()
}

/// Makes a `KINDWALK_HOME` with its own clusters and the usual tools, which take long to install.
pub fn create_home(home: &Path) {
    let variable = |name| env::var_os(name).map(PathBuf::from);
    let cache = variable("XDG_CACHE_HOME").unwrap_or(env::home_dir().unwrap().join(".cache"));
    let usual = variable("KINDWALK_HOME").unwrap_or(cache.join("kindwalk"));
    let tools = std::path::absolute(usual.join("tools")).unwrap();
    fs::create_dir_all(&tools).unwrap();
    fs::create_dir_all(home).unwrap();
    symlink(tools, home.join("tools")).unwrap();
}
