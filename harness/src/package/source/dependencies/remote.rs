//! A dependency's server, and which of the package's settings it gets.

use crate::manifest::chart::Dependency;
use crate::scenario::{Access, ChartRef, HelmFlag, Package};

/// A pull request can name any server in Chart.yaml, so a login comes only from `repositories`.
pub(super) struct Remote {
    pub chart: ChartRef,
    pub access: Access,
    /// For `helm pull`.
    pub flags: Vec<String>,
}

impl Remote {
    /// The error is the name of a repository that the package does not know.
    pub fn of<'a>(
        dependency: &'a Dependency,
        version: &str,
        package: &'a Package,
        pull_flags: &[String],
    ) -> Result<Self, &'a str> {
        let (name, known) = (&dependency.name, &package.repositories);
        let mut url = dependency.repository();
        if let Some(alias) = url.strip_prefix('@').or(url.strip_prefix("alias:")) {
            let named = known.iter().find(|it| it.name.as_deref() == Some(alias));
            url = &named.ok_or(alias)?.url;
        }
        let is_oci = url.starts_with("oci://");
        let address = match is_oci {
            true => format!("{}/{name}", url.trim_end_matches('/')),
            false => url.to_owned(),
        };
        let own = Vec::from_iter(known.iter().filter(|it| it.serves(&address)));
        let settings = || own.iter().map(|it| &it.access);
        let access = Access {
            plain_http: settings().any(|it| it.plain_http),
            ca_file: settings().find_map(|it| it.ca_file.clone()),
            ..(settings().find(|it| it.has_login()).cloned()).unwrap_or_default()
        };
        let with_login = own.iter().find_map(|it| it.with_own_login(&address));
        let address = with_login.unwrap_or(address);
        let mut flags = HelmFlag::group(pull_flags);
        flags.retain(|it| !own.is_empty() || !it.is_login());
        Ok(Self {
            chart: ChartRef {
                repo: (!is_oci).then(|| address.clone()),
                reference: if is_oci { address } else { name.clone() },
                version: Some(version.to_owned()).filter(|it| !it.is_empty()),
            },
            access,
            flags: HelmFlag::words(&flags),
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::scenario::{Repository, Source};

    #[test]
    fn a_dependency_gets_only_the_logins_of_the_entries_that_serve_it() {
        let login = |user: &str| Access {
            username_env: Some(user.into()),
            password_env: Some("PASSWORD".into()),
            ..Access::default()
        };
        let entry = |url: &str, access| Repository {
            url: url.into(),
            name: None,
            access,
        };
        let package = Package {
            access: login("OF_THE_PACKAGE"),
            repositories: vec![
                entry("oci://own.test", Access::default()),
                entry("oci://own.test/team", login("OF_THE_TEAM")),
                entry("https://u:p@own.test/", Access::default()),
            ],
            ..Package::new(Source::Render(String::new()))
        };
        let flags = ["--cert-file=me.crt".to_owned()];
        #[rustfmt::skip]
        let cases = [
            ("oci://own.test/team/", "oci://own.test/team/db", Some("OF_THE_TEAM"), true),
            ("oci://own.test/others", "oci://own.test/others/db", None, true),
            ("https://own.test/stable", "https://u:p@own.test/stable", None, true),
            ("http://own.test", "http://own.test", None, false),
            ("oci://other.test/team", "oci://other.test/team/db", None, false),
        ];
        for (url, address, user, has_certificate) in cases {
            let dependency = Dependency {
                name: "db".into(),
                version: None,
                repository: Some(url.into()),
                ..Dependency::default()
            };
            let remote = Remote::of(&dependency, "", &package, &flags).unwrap();
            assert_eq!(remote.chart.address(), address);
            assert_eq!(remote.access.username_env.as_deref(), user, "{url}");
            assert_eq!(remote.flags == flags, has_certificate, "{url}");
        }
    }
}
