//! Which servers the login of an audit's flags is for.

use super::settings::Audit;
use crate::scenario::{Access, Chart, HelmFlag, Package, Repository, Source};
use crate::server::Server;

impl Audit {
    /// Gives a chart the settings that are meant for its server, or for those of its dependencies.
    pub(super) fn give_access(&self, package: &mut Package) -> Result<(), String> {
        let logins = self.logins()?;
        let (given, own) = (&self.servers.access, &package.access);
        // A team's files may have settings of their own.
        let no_login = Access {
            plain_http: given.plain_http || own.plain_http,
            ca_file: given.ca_file.clone(),
            ..own.clone()
        };
        match &package.source {
            Source::Chart(Chart::Local(_)) => {
                package.access = no_login;
                package.repositories = [
                    &package.repositories[..],
                    &self.servers.repositories,
                    &logins,
                ]
                .concat();
            }
            Source::Chart(Chart::Remote(chart)) => {
                let server = Server::of(chart.address());
                if logins.iter().any(|it| it.serves(chart.address())) {
                    package.access = Access {
                        plain_http: no_login.plain_http,
                        ..given.clone()
                    };
                } else if server.is_some_and(|it| self.audited_servers().contains(&it)) {
                    package.access = no_login;
                    package.helm_args.retain(|it| !it.is_login());
                }
            }
            _ => {}
        }
        Ok(())
    }

    /// Those of `--login-for`, or else the server that the audited chart comes from.
    fn logins(&self) -> Result<Vec<Repository>, String> {
        let has_login = self.servers.access.has_login()
            || self.deployment.helm_args.iter().any(HelmFlag::is_login);
        let urls = match (&self.servers.login_for[..], &self.audited_servers()[..]) {
            ([], _) if !has_login => Vec::new(),
            (_, _) if !has_login => {
                return Err("--login-for needs --username-env and --password-env".into());
            }
            ([], [from, to]) => {
                return Err(format!(
                    "the two versions come from different servers, so say which the login is for: \
                     `--login-for {from}`, `--login-for {to}`, or both"
                ));
            }
            ([], servers) => servers.iter().map(Server::to_string).collect(),
            (urls, _) => urls.to_vec(),
        };
        let login = |url| Repository {
            url,
            name: None,
            access: Access {
                plain_http: false,
                ca_file: None,
                ..self.servers.access.clone()
            },
        };
        Ok(urls.into_iter().map(login).collect())
    }

    fn audited_servers(&self) -> Vec<Server> {
        let server = |source: &Source| match source {
            Source::Chart(Chart::Remote(chart)) => Server::of(chart.address()),
            _ => None,
        };
        let mut servers = Vec::from_iter(self.sources().filter_map(server));
        servers.dedup();
        servers
    }
}
