//! `helm pull`, from a public or a private source.

mod login;

use std::path::{Path, PathBuf};

use super::files::failed;
use super::{ActionError, Fetcher, Result};
use crate::masking::without_login;
use crate::process::Cmd;
use crate::scenario::{Access, ChartRef};

/// Why a server gave no chart.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Obstacle {
    Login,
    Certificate,
    PlainHttp,
    /// It answered, and has no such chart or version.
    NoSuchChart,
    Other,
}

pub(super) struct Refusal {
    pub obstacle: Obstacle,
    /// What to do, and then what Helm said.
    pub why: String,
}

impl Fetcher<'_> {
    /// The archive, in a new folder. `flags` are the user's own.
    pub(super) async fn pull(
        &self,
        chart: &ChartRef,
        access: &Access,
        flags: &[String],
    ) -> Result<Result<PathBuf, Refusal>> {
        let ChartRef {
            reference,
            repo,
            version,
        } = chart;
        self.need_network(reference)?;
        let folder = self.files.folder("chart")?;
        let pull = Cmd::new("helm")
            .args(["pull", "--destination"])
            .arg(&folder)
            .args(flags)
            .args(version.iter().flat_map(|version| ["--version", version]))
            .arg_if(access.plain_http, "--plain-http")
            .args(
                access
                    .ca_file
                    .iter()
                    .flat_map(|it| ["--ca-file".as_ref(), it.as_os_str()]),
            )
            // Helm takes a name for a path if there is such a path.
            .dir(&folder);
        let pull = self.locate(pull, chart, access, flags, &folder)?;
        let finished = self.runner.run(&pull.cmd).await?;
        match ActionError::check_exit(&finished) {
            Err(ActionError::Exited { why, .. } | ActionError::Failed(why)) => {
                let obstacle = Obstacle::of(&finished.output);
                let advice = obstacle.advice(repo.as_deref().unwrap_or(reference), access);
                let why = advice.map_or(why.clone(), |advice| format!("{advice}\n{why}"));
                Ok(Err(Refusal { obstacle, why }))
            }
            pulled => pulled.and_then(|()| only_file(&folder)).map(Ok),
        }
    }
}

impl Obstacle {
    fn of(output: &str) -> Self {
        let output = output.to_lowercase() + "\n";
        let has = |signs: &[&str]| signs.iter().any(|sign| output.contains(sign));
        if has(&["x509:"]) {
            Self::Certificate
        } else if has(&["http response to https client"]) {
            Self::PlainHttp
        } else if has(&[
            "unauthorized",
            "forbidden",
            "code 401",
            "code 403",
            "credential",
            "authorization failed",
        ]) {
            Self::Login
        } else if has(&[
            "\" not found in ",
            ": not found\n",
            "could not locate a version",
            "improper constraint",
        ]) && !has(&["code 5", "cannot be reached"])
        {
            Self::NoSuchChart
        } else {
            Self::Other
        }
    }

    fn advice(self, url: &str, access: &Access) -> Option<String> {
        let server = without_login(url);
        let login = access
            .username_env
            .as_ref()
            .zip(access.password_env.as_ref());
        Some(match (self, login) {
            (Self::Login, Some((user, password))) => format!(
                "{server} refused the login. Check the user's name in ${user} and the password in ${password}."
            ),
            (Self::Login, None) if server != url => {
                format!(
                    "{server} refused the login that its URL holds. Check the user's name and the password."
                )
            }
            (Self::Login, None) => format!(
                "{server} needs a login. Name the variables that hold it with `usernameEnv` and `passwordEnv`, or --username-env and --password-env."
            ),
            (Self::Certificate, _) => format!(
                "the certificate of {server} is not trusted. Give its authority's with `caFile`, or --ca-file."
            ),
            (Self::PlainHttp, _) => {
                format!(
                    "{server} speaks plain HTTP. Allow that with `plainHttp: true`, or --plain-http."
                )
            }
            (Self::NoSuchChart | Self::Other, _) => return None,
        })
    }
}

pub(super) fn only_file(folder: &Path) -> Result<PathBuf> {
    let not_found = || Err(std::io::ErrorKind::NotFound.into());
    let entries = folder.read_dir();
    let entry = entries.and_then(|mut entries| entries.next().unwrap_or_else(not_found));
    Ok(entry.map_err(failed("find the chart in", folder))?.path())
}
