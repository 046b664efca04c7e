//! Why `helm pull` or `helm repo update` brought nothing.

use regex::regex;

use super::outage::Outage;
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

impl Obstacle {
    /// For a command that asked `url`, and met no outage. A chart's name may hold any word, so no
    /// sign is a word by itself.
    pub fn of(output: &str, url: &str) -> Self {
        let output = output.to_lowercase();
        let plain_http = regex!("http response to https client|does not look like a tls handshake");
        let status_for_login = regex!("(?: :|code) 40[13]|401 unauthorized|403 forbidden");
        let no_login = regex!(
            "credential (?:not found|required)|no basic auth credentials|authorization failed|tls: certificate required"
        );
        let not_found =
            regex!(r"(?m): not found$|(?: :|code) 404| index\. \(try 'helm repo update'\)");
        let no_version =
            regex!("could not locate a version|unable to locate any tags|improper constraint");
        if output.contains("x509: ") {
            Self::Certificate
        } else if plain_http.is_match(&output) {
            Self::PlainHttp
        } else if status_for_login.is_match(&output) || no_login.is_match(&output) {
            let fetched = output.split("failed to fetch ").nth(1);
            let asker = fetched.and_then(|rest| Server::of(rest.split(' ').next()?));
            let other = asker.filter(|it| Some(it) != Server::of(url).as_ref());
            other.map_or(Self::Login, Self::LoginElsewhere)
        } else if output.contains("unable to get an update") {
            Self::NoRepository
        } else if not_found.is_match(&output) || no_version.is_match(&output) {
            Self::NoSuchChart
        } else {
            Self::Other
        }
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
