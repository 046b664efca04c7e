//! Tells `kindwalk init` which repository this was built from, so that its workflow can install the same.

use std::process::Command;

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    println!("cargo::rerun-if-env-changed=KINDWALK_REPOSITORY");
    if std::env::var_os("KINDWALK_REPOSITORY").is_none()
        && let Some(url) = origin()
    {
        println!("cargo::rustc-env=KINDWALK_REPOSITORY={url}");
    }
}

/// As an HTTPS address with no login. `None` for a copy inside another project, and for a local remote.
fn origin() -> Option<String> {
    git(&["rev-parse", "--show-prefix"]).filter(|it| it == "harness/")?;
    let url = git(&["remote", "get-url", "origin"])?;
    let address = match url.strip_prefix("git@") {
        Some(address) => address.replacen(':', "/", 1),
        None => url.strip_prefix("https://")?.rsplit('@').next()?.to_owned(),
    };
    Some(format!("https://{}", address.trim_end_matches(".git")))
}

fn git(args: &[&str]) -> Option<String> {
    let output = Command::new("git").args(args).output().ok()?;
    Some(String::from_utf8_lossy(&output.stdout).trim().to_owned())
}
