//! `helm pull`, from a public or a private source.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use super::files::failed;
use super::{ActionError, Fetcher, Result};
use crate::process::Cmd;
use crate::scenario::{Access, ChartRef};

/// Why a server gave no chart.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Obstacle {
    Login,
    Certificate,
    PlainHttp,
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
            .args(repo.iter().flat_map(|repo| ["--repo", repo]))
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
        let pull = self.with_login(pull, reference, access, &folder)?;
        let finished = self.runner.run(&pull).await?;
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

    /// The shell fills the login in, so that the recorded line names only the variables. `helm repo add`
    /// and `helm registry login` would store it.
    fn with_login(
        &self,
        pull: Cmd,
        reference: &str,
        access: &Access,
        folder: &Path,
    ) -> Result<Cmd> {
        let (Some(user), Some(password)) = (&access.username_env, &access.password_env) else {
            return Ok(pull.arg_if(reference.starts_with('-'), "--").arg(reference));
        };
        let (user_value, password_value) = (self.variable(user)?, self.variable(password)?);
        self.runner
            .recorder
            .learn_secret(password_value.as_encoded_bytes());
        let (line, reference) = (pull.line(), Cmd::new(reference).line());
        let line =
            format!("{line} --username=\"${user}\" --password=\"${password}\" -- {reference}");
        let pull = Cmd::shell(&line, folder).env(user, user_value);
        Ok(pull.env(password, password_value))
    }

    /// Commands do not inherit variables that start with `HELM_`, but a login's often do start so.
    fn variable(&self, name: &str) -> Result<OsString> {
        let given = self.variables.iter().find(|(given, _)| given == name);
        let value = given
            .map(|(_, value)| value.into())
            .or_else(|| std::env::var_os(name));
        value.filter(|it| !it.is_empty()).ok_or_else(|| {
            ActionError::Environment(format!(
                "The variable {name} should hold a part of a chart's login, but it is empty or not set."
            ))
        })
    }
}

impl Obstacle {
    fn of(output: &str) -> Self {
        let output = output.to_lowercase();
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
        } else {
            Self::Other
        }
    }

    fn advice(self, server: &str, access: &Access) -> Option<String> {
        let login = access
            .username_env
            .as_ref()
            .zip(access.password_env.as_ref());
        Some(match (self, login) {
            (Self::Login, Some((user, password))) => format!(
                "{server} refused the login. Check the user's name in ${user} and the password in ${password}."
            ),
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
            (Self::Other, _) => return None,
        })
    }
}

pub(super) fn only_file(folder: &Path) -> Result<PathBuf> {
    let not_found = || Err(std::io::ErrorKind::NotFound.into());
    let entries = folder.read_dir();
    let entry = entries.and_then(|mut entries| entries.next().unwrap_or_else(not_found));
    Ok(entry.map_err(failed("find the chart in", folder))?.path())
}
