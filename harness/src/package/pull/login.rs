//! Hands Helm a login in a file of the scratch folder. As a flag or in a URL, it would show in the
//! machine's process list, and `helm registry login` may store it in the user's keychain.

use std::path::Path;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use serde_json::{Value, json};
use tempfile::TempPath;

use crate::masking::{Secrets, UrlLogin, without_login};
use crate::package::files::failed;
use crate::package::{ActionError, Fetcher, Result};
use crate::process::Cmd;
use crate::scenario::{Access, ChartRef, HelmFlag};

/// What Helm is told that the repository is called.
const REPOSITORY: &str = "private";
/// Helm looks for the login of Docker Hub under this address.
const DOCKER_HUB: &str = "https://index.docker.io/v1/";

#[derive(Default)]
struct Login {
    user: String,
    password: String,
}

/// A `helm pull` that is ready to run. Dropping it removes the files that hold the login.
pub(super) struct Pull {
    pub cmd: Cmd,
    _files: Vec<TempPath>,
}

impl Fetcher<'_> {
    /// The login that `access` names, or else the one in `url`. It is masked from now on.
    fn login(&self, url: &str, access: &Access) -> Result<Option<Login>> {
        let login = match (&access.username_env, &access.password_env) {
            (Some(user), Some(password)) => Some(Login {
                user: self.variable(user)?,
                password: self.variable(password)?,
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
        self.runner.recorder.learn_secrets(&secrets);
        Ok(login)
    }

    /// Commands do not inherit variables that start with `HELM_`, but a login's often do start so.
    fn variable(&self, name: &str) -> Result<String> {
        let given = self.variables.iter().find(|(given, _)| given == name);
        let value = given
            .map(|(_, value)| value.clone())
            .or_else(|| std::env::var(name).ok());
        value.filter(|it| !it.is_empty()).ok_or_else(|| {
            ActionError::Environment(format!(
                "The variable {name} should hold a part of a chart's login, but it is empty or not set."
            ))
        })
    }

    /// Adds to `pull` where the chart is, and its login if it has one. `flags` are the user's own.
    pub(super) fn locate(
        &self,
        pull: Cmd,
        chart: &ChartRef,
        access: &Access,
        flags: &[String],
        folder: &Path,
    ) -> Result<Pull> {
        let url = chart.repo.as_ref().unwrap_or(&chart.reference);
        let named = |pull: Cmd, name: &str| pull.arg_if(name.starts_with('-'), "--").arg(name);
        let Some(login) = self.login(url, access)? else {
            let pull = pull.args(chart.repo.iter().flat_map(|repo| ["--repo", repo]));
            return Ok(Pull {
                cmd: named(pull, &chart.reference),
                _files: Vec::new(),
            });
        };
        let public_url = without_login(url);
        self.runner.recorder.notice(format!(
            "Helm gets the login for {public_url} in a file, which is removed after the pull."
        ));
        if let Some(address) = public_url.strip_prefix("oci://") {
            let file = self.private_file("registry.json", &login.registry_config(address))?;
            let cmd = named(pull.arg("--registry-config").arg(&file), &public_url);
            return Ok(Pull {
                cmd,
                _files: vec![file],
            });
        }
        // Helm sends no login that lacks a password, unless it stands in the URL.
        let url = if login.password.is_empty() {
            url
        } else {
            &public_url
        };
        let entry = login.repository_entry(url, access, flags);
        let file = self.private_file("repositories.yaml", &json!({"repositories": [entry]}))?;
        let cache = self.files.folder("index")?;
        let index_file = cache.join(format!("{REPOSITORY}-index.yaml"));
        let with_config = |cmd: Cmd| {
            let cmd = cmd.arg("--repository-config").arg(&file);
            cmd.arg("--repository-cache").arg(&cache)
        };
        let cmd = if chart.repo.is_some() {
            let update = with_config(Cmd::new("helm").args(["repo", "update"]));
            let pull = with_config(pull).arg(format!("{REPOSITORY}/{}", chart.reference));
            // One command, since Helm 3 tells why the update failed and exits with 0.
            Cmd::shell(&format!("{} && {}", update.line(), pull.line()), folder)
        } else {
            // Helm takes a login from a file only for a repository, so the archive gets an index.
            let (name, version) = ("chart", "0.0.0");
            let listed =
                json!({"name": name, "version": version, "apiVersion": "v2", "urls": [url]});
            let index = json!({"apiVersion": "v1", "entries": {name: [listed]}});
            std::fs::write(&index_file, index.to_string()).map_err(failed("write", &index_file))?;
            with_config(pull).args(["--version", version, &format!("{REPOSITORY}/{name}")])
        };
        Ok(Pull {
            cmd,
            _files: vec![file, removed_on_drop(&index_file)?],
        })
    }

    fn private_file(&self, name: &str, content: &Value) -> Result<TempPath> {
        let path = self.files.write(name, crate::yaml::to_json(content))?;
        removed_on_drop(&path)
    }
}

fn removed_on_drop(path: &Path) -> Result<TempPath> {
    TempPath::try_from_path(path).map_err(failed("find", path))
}

impl Login {
    fn registry_config(&self, address: &str) -> Value {
        let host = address.split('/').next().unwrap_or_default();
        let auth = json!({"auth": STANDARD.encode(format!("{}:{}", self.user, self.password))});
        let mut config = json!({"auths": {host: auth}});
        if host == "docker.io" || host.ends_with(".docker.io") {
            config["auths"][DOCKER_HUB] = auth;
        }
        config
    }

    /// `helm repo update` has no flags for what `helm pull --repo` would take from its own.
    fn repository_entry(&self, url: &str, access: &Access, flags: &[String]) -> Value {
        let mut entry = json!({"name": REPOSITORY, "url": url, "username": self.user, "password": self.password});
        for flag in HelmFlag::group(flags) {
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
        if let Some(file) = &access.ca_file {
            entry["caFile"] = file.to_string_lossy().into();
        }
        entry
    }
}
