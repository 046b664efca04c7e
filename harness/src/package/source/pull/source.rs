//! Where charts come from, and what Helm must be told to get them.
//!
//! Helm gets a login in a file of the scratch folder. As a flag or in a URL, it would show in the
//! machine's process list, and `helm registry login` may store it in the user's keychain.

use std::path::PathBuf;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use serde_json::{Value, json};

use crate::package::{PackageError, Result};
use crate::record::Recorder;
use crate::record::masking::{Secrets, UrlLogin, without_login};
use crate::scenario::{Access, ChartRef, HelmFlag};
use crate::server::Server;

/// Helm looks for the login of Docker Hub under this address.
const DOCKER_HUB: &str = "https://index.docker.io/v1/";

/// Equal sources get the same answers. One with another login or less trust is asked anew.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct Source {
    /// Of a repository, an OCI chart or an archive. It holds a login only if that has no password.
    pub url: String,
    pub login: Option<Login>,
    ca_file: Option<PathBuf>,
    plain_http: bool,
    /// The user's own, for `helm pull`.
    flags: Vec<String>,
}

#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub(super) struct Login {
    user: String,
    password: String,
}

impl Source {
    /// The login is masked from now on. `variables` come before those of the environment.
    pub fn new(
        chart: &ChartRef,
        access: &Access,
        flags: &[String],
        variables: &[(String, String)],
        recorder: &Recorder,
    ) -> Result<Self> {
        let url = chart.address();
        let login = login(url, access, variables, recorder)?;
        // Helm sends no login that lacks a password, unless it stands in the URL.
        let url = match &login {
            Some(login) if login.password.is_empty() && !chart.is_oci() => url.to_owned(),
            _ => without_login(url),
        };
        let is_folder = chart.repo.is_some() && !url.contains('?');
        let url = match is_folder {
            true => url.trim_end_matches('/').to_owned(),
            false => url,
        };
        // The walk needs the archive itself.
        let mut flags = HelmFlag::group(flags);
        flags.retain(|it| !matches!(it.name(), "--untar" | "--untardir"));
        Ok(Self {
            url,
            login,
            ca_file: access.ca_file.clone(),
            plain_http: access.plain_http,
            flags: HelmFlag::words(&flags),
        })
    }

    /// What Helm is told that the repository is called. The host makes its commands easy to read.
    pub fn name(&self) -> String {
        let host = Server::of(&self.url).map(|it| it.host).unwrap_or_default();
        let is_plain = host.starts_with(char::is_alphanumeric)
            && host
                .chars()
                .all(|c| c.is_alphanumeric() || ".-".contains(c));
        if is_plain { host } else { "repository".into() }
    }

    pub fn pull_flags(&self) -> Vec<String> {
        let mut flags = self.flags.clone();
        flags.extend(self.plain_http.then(|| "--plain-http".into()));
        if let Some(file) = &self.ca_file {
            flags.extend(["--ca-file".into(), file.to_string_lossy().into()]);
        }
        flags
    }

    /// `helm repo update` has no flags for what `helm pull` takes from its own.
    pub fn repository_config(&self) -> Value {
        let Login { user, password } = self.login.clone().unwrap_or_default();
        let mut entry =
            json!({"name": self.name(), "url": self.url, "username": user, "password": password});
        for flag in HelmFlag::group(&self.pull_flags()) {
            let is_on = Value::from(flag.is_on());
            let (key, value) = match flag.name() {
                "--ca-file" => ("caFile", flag.value().into()),
                "--cert-file" => ("certFile", flag.value().into()),
                "--key-file" => ("keyFile", flag.value().into()),
                "--insecure-skip-tls-verify" => ("insecure_skip_tls_verify", is_on),
                "--pass-credentials" => ("pass_credentials_all", is_on),
                _ => continue,
            };
            entry[key] = value;
        }
        json!({"repositories": [entry]})
    }

    /// With no login, Helm has the user's own, each for its registry.
    pub fn registry_config(&self) -> Option<Value> {
        let Login { user, password } = self.login.as_ref()?;
        let host = self.url.strip_prefix("oci://")?.split('/').next()?;
        let auth = json!({"auth": STANDARD.encode(format!("{user}:{password}"))});
        let mut config = json!({"auths": {host: auth}});
        if host == "docker.io" || host.ends_with(".docker.io") {
            config["auths"][DOCKER_HUB] = auth;
        }
        Some(config)
    }
}

/// The login that `access` names, or else the one in `url`.
fn login(
    url: &str,
    access: &Access,
    variables: &[(String, String)],
    recorder: &Recorder,
) -> Result<Option<Login>> {
    let login = match (&access.username_env, &access.password_env) {
        (Some(user), Some(password)) => Some(Login {
            user: variable(user, variables)?,
            password: variable(password, variables)?,
        }),
        _ => UrlLogin::of(url).map(|it| Login {
            user: it.user().into(),
            password: it.password().unwrap_or_default().into(),
        }),
    };
    let mut secrets = Secrets::default();
    secrets.search_text(url);
    // A token in the query needs no user or password, and must stay off the command line too.
    let login = login.or((!secrets.values.is_empty()).then(Login::default));
    secrets
        .values
        .extend(login.iter().map(|it| it.password.clone()));
    recorder.learn_secrets(&secrets);
    Ok(login)
}

/// Commands do not inherit variables that start with `HELM_`, but a login's often do start so.
fn variable(name: &str, variables: &[(String, String)]) -> Result<String> {
    let given = variables.iter().find(|(given, _)| given == name);
    let value = given
        .map(|(_, value)| value.clone())
        .or_else(|| std::env::var(name).ok());
    value.filter(|it| !it.is_empty()).ok_or_else(|| {
        PackageError::Environment(format!(
            "The variable {name} should hold a part of a chart's login, but it is empty or not set."
        ))
    })
}
