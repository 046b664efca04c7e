//! Why a server gave no chart, and what to do about it.

use crate::complaint::{Obstacle, Outage};
use crate::package::PackageError;
use crate::process::{CommandError, Finished};
use crate::record::Exit;
use crate::record::masking::without_login;
use crate::scenario::{Access, ChartRef};
use crate::server::Server;

#[derive(Clone, Debug)]
pub enum PullError {
    /// With the command, and the end of its output.
    Refused(Obstacle, String),
    Package(PackageError),
}

impl<E: Into<PackageError>> From<E> for PullError {
    fn from(error: E) -> Self {
        Self::Package(error.into())
    }
}

impl PullError {
    /// For a command that asked `url`, and brought nothing.
    pub(super) fn of(finished: &Finished, url: &str) -> Self {
        if finished.exit == Exit::Stopped {
            return CommandError::Stopped.into();
        }
        let outage = Outage::of_command(finished, &Server::name_in(url));
        let obstacle = outage.map_or_else(|| Obstacle::of(&finished.output, url), Obstacle::Outage);
        Self::Refused(obstacle, finished.describe())
    }

    pub(super) fn outage(&self) -> Option<Outage> {
        match self {
            Self::Refused(Obstacle::Outage(outage), _) => Some(outage.clone()),
            _ => None,
        }
    }
}

/// What to do, and then what Helm said. `access` is what the server was asked with.
pub fn explain(obstacle: &Obstacle, said: &str, chart: &ChartRef, access: &Access) -> String {
    let url = without_login(chart.address());
    let advice = match obstacle {
        // Docker Hub and ghcr.io do not tell strangers which names exist.
        Obstacle::Login if chart.is_oci() => format!(
            "{} Check the chart's name too: some registries answer the same for one that does not exist.",
            login_advice(chart, access)
        ),
        Obstacle::Login => login_advice(chart, access),
        Obstacle::LoginElsewhere(other) => format!(
            "the index of {url} leads to {other}, which asks for a login. If the repository's is meant for it too, \
                 add --pass-credentials to `helmArgs` or --helm-args."
        ),
        Obstacle::Certificate => format!(
            "the certificate of {url} is not trusted. Give its authority's with `caFile`, or --ca-file."
        ),
        Obstacle::PlainHttp => {
            format!("{url} speaks plain HTTP. Allow that with `plainHttp: true`, or --plain-http.")
        }
        Obstacle::NoSuchChart => {
            let name = without_login(&chart.reference);
            let version = chart.version.iter().map(|it| format!(" version \"{it}\""));
            let place = chart.repo.iter().map(|_| format!(" in {url}"));
            let [version, place] = [String::from_iter(version), String::from_iter(place)];
            format!("chart \"{name}\"{version} not found{place}. Check the name and the version.")
        }
        Obstacle::NoRepository => format!(
            "{url} is no chart repository, or its index.yaml cannot be reached. Check the address."
        ),
        Obstacle::NoArchive => format!(
            "what {url} sent is no chart's archive. Check the address, and whether a proxy or a login page answers in its place."
        ),
        Obstacle::Outage(outage) => outage.to_string(),
        Obstacle::Other => return said.into(),
    };
    format!("{advice}\n{said}")
}

fn login_advice(chart: &ChartRef, access: &Access) -> String {
    let url = without_login(chart.address());
    let server = Server::name_in(chart.address());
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
