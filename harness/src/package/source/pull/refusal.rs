//! Why a server gave no chart, and what to do about it.

use crate::outage::Outage;
use crate::package::ActionError;
use crate::process::Finished;
use crate::record::masking::without_login;
use crate::scenario::{Access, ChartRef};
use crate::server::Server;

#[derive(Clone, Debug, PartialEq)]
pub enum Obstacle {
    Login,
    /// The repository's index leads to this server, which asks for a login.
    LoginElsewhere(Server),
    Certificate,
    PlainHttp,
    /// It answered, and has no such chart or version.
    NoSuchChart,
    /// It answered, and has no index.
    NoRepository,
    /// It sent something else, such as a proxy's page.
    NoArchive,
    Outage(Outage),
    Other,
}

#[derive(Clone, Debug)]
pub struct Refusal {
    pub obstacle: Obstacle,
    /// The command, and the end of its output.
    pub said: String,
}

#[derive(Clone, Debug)]
pub enum PullError {
    Refused(Refusal),
    Action(ActionError),
}

impl<E: Into<ActionError>> From<E> for PullError {
    fn from(error: E) -> Self {
        Self::Action(error.into())
    }
}

impl PullError {
    /// For a command that asked `url`, and brought nothing.
    pub(super) fn of(finished: &Finished, url: &str) -> Self {
        let obstacle = match ActionError::check_exit(finished) {
            Err(error @ (ActionError::Environment(_) | ActionError::Interrupted)) => {
                return error.into();
            }
            _ => match Outage::of_command(finished, &Server::name_in(url)) {
                Some(outage) => Obstacle::Outage(outage),
                None => Obstacle::of(&finished.output, url),
            },
        };
        let said = finished.describe();
        Self::Refused(Refusal { obstacle, said })
    }

    pub(super) fn outage(&self) -> Option<Outage> {
        match self {
            Self::Refused(Refusal {
                obstacle: Obstacle::Outage(outage),
                ..
            }) => Some(outage.clone()),
            _ => None,
        }
    }
}

impl Obstacle {
    /// A chart's name may hold any word, so no sign is a word by itself.
    fn of(output: &str, url: &str) -> Self {
        let output = output.to_lowercase() + "\n";
        let has = |signs: &[&str]| signs.iter().any(|sign| output.contains(sign));
        if has(&["x509: "]) {
            Self::Certificate
        } else if has(&[
            "http response to https client",
            "does not look like a tls handshake",
        ]) {
            Self::PlainHttp
        } else if has(&[
            " : 401",
            " : 403",
            "code 401",
            "code 403",
            "401 unauthorized",
            "403 forbidden",
            "credential not found",
            "credential required",
            "no basic auth credentials",
            "authorization failed",
            "tls: certificate required",
        ]) {
            let fetched = output.split("failed to fetch ").nth(1);
            let asker = fetched.and_then(|rest| Server::of(rest.split(' ').next()?));
            let other = asker.filter(|it| Some(it) != Server::of(url).as_ref());
            other.map_or(Self::Login, Self::LoginElsewhere)
        } else if has(&["unable to get an update"]) {
            Self::NoRepository
        } else if has(&[
            " index. (try 'helm repo update')",
            ": not found\n",
            " : 404",
            "code 404",
            "could not locate a version",
            "unable to locate any tags",
            "improper constraint",
        ]) {
            Self::NoSuchChart
        } else {
            Self::Other
        }
    }
}

impl Refusal {
    /// What to do, and then what Helm said. `access` is what the server was asked with.
    pub fn explain(&self, chart: &ChartRef, access: &Access) -> String {
        let url = without_login(chart.address());
        let advice = match &self.obstacle {
            Obstacle::Login => login_advice(chart, access) + name_may_be_wrong(chart),
            Obstacle::LoginElsewhere(other) => format!(
                "the index of {url} leads to {other}, which asks for a login. If the repository's is meant for it too, \
                 add --pass-credentials to `helmArgs` or --helm-args."
            ),
            Obstacle::Certificate => format!(
                "the certificate of {url} is not trusted. Give its authority's with `caFile`, or --ca-file."
            ),
            Obstacle::PlainHttp => format!(
                "{url} speaks plain HTTP. Allow that with `plainHttp: true`, or --plain-http."
            ),
            Obstacle::NoSuchChart => {
                let name = without_login(&chart.reference);
                let version = chart.version.iter().map(|it| format!(" version \"{it}\""));
                let place = chart.repo.iter().map(|_| format!(" in {url}"));
                let [version, place] = [String::from_iter(version), String::from_iter(place)];
                format!(
                    "chart \"{name}\"{version} not found{place}. Check the name and the version."
                )
            }
            Obstacle::NoRepository => format!(
                "{url} is no chart repository, or its index.yaml cannot be reached. Check the address."
            ),
            Obstacle::NoArchive => format!(
                "what {url} sent is no chart's archive. Check the address, and whether a proxy or a login page answers in its place."
            ),
            Obstacle::Outage(outage) => outage.to_string(),
            Obstacle::Other => return self.said.clone(),
        };
        format!("{advice}\n{}", self.said)
    }
}

fn login_advice(chart: &ChartRef, access: &Access) -> String {
    let (url, server) = (
        without_login(chart.address()),
        Server::name_in(chart.address()),
    );
    match (&access.username_env, &access.password_env) {
        (Some(user), Some(password)) => format!(
            "{url} refused the login. Check the user's name in ${user} and the password in ${password}."
        ),
        _ if url != chart.address() => format!(
            "{url} refused the login that its URL holds. Check the user's name and the password."
        ),
        _ => format!(
            "{url} needs a login, and none was given for it. If you have one for that server, use --username-env and \
             --password-env with `--login-for {server}`. A scenario has `usernameEnv` and `passwordEnv`: beside `chart`, \
             or for a dependency under `repositories`."
        ),
    }
}

/// Docker Hub and ghcr.io do not tell strangers which names exist.
fn name_may_be_wrong(chart: &ChartRef) -> &'static str {
    match chart.is_oci() {
        true => {
            " Check the chart's name too: some registries answer the same for one that does not exist."
        }
        false => "",
    }
}

#[cfg(test)]
mod tests {
    use super::Obstacle::*;
    use super::*;

    #[test]
    fn an_obstacle_is_read_from_the_words_of_helm_3_and_4() {
        let files = LoginElsewhere(Server::of("https://files.test").unwrap());
        #[rustfmt::skip]
        let outputs = [
            (Login, "Unable to get an update:\n\tfailed to fetch https://r.test/index.yaml : 401 Unauthorized"),
            (Login, "GET \"https://r.test/v2/db\": GET \"https://auth.test/token\": response status code 403: denied"),
            (Login, "unexpected status from HEAD request to https://r.test/v2/db/manifests/1: 403 Forbidden"),
            (Login, "Error: GET \"https://r.test/v2/db/tags/list\": credential required for basic auth"),
            (files, "Error: failed to fetch https://files.test/db-1.0.0.tgz : 401 Unauthorized"),
            (NoRepository, "Unable to get an update:\n\tfailed to fetch https://r.test/index.yaml : 404 Not Found"),
            (NoSuchChart, "Error: failed to fetch https://r.test/db-1.0.0.tgz : 404 Not Found"),
            (NoSuchChart, "Error: chart \"credentials\" matching 9 not found in r.test index. (try 'helm repo update'): no chart name found"),
            (NoSuchChart, "Error: failed to perform \"FetchReference\" on source: r.test/forbidden:1.0.0: not found"),
            (NoSuchChart, "Error: GET \"https://r.test/v2/db/tags/list\": response status code 404: name unknown"),
            (PlainHttp, "Get \"https://r.test/v2/\": tls: first record does not look like a TLS handshake"),
            (Other, "exec: \"docker-credential-desktop\": executable file not found in $PATH"),
        ];
        for (obstacle, output) in outputs {
            assert_eq!(Obstacle::of(output, "https://r.test"), obstacle, "{output}");
        }
    }
}
