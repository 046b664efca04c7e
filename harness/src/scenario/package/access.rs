//! How a private chart repository or registry is reached.

use std::path::PathBuf;

use crate::record::masking::UrlLogin;
use crate::scenario::define::*;
use crate::scenario::paths::{file, scheme};
use crate::scenario::values::valid;
use crate::server::Server;

define! {
    /// A scenario holds only the names of the variables, so that it can be shared.
    #[derive(Default, PartialEq)]
    pub struct Access {
        /// The registry speaks HTTP, not HTTPS. Default: false.
        plain_http: bool = flag("plainHttp", false),
        /// The environment variable that holds the user's name.
        username_env: Option<String> = key("usernameEnv", text(variable).nullable()).or_default(),
        /// The environment variable that holds the password or token.
        password_env: Option<String> = key("passwordEnv", text(variable).nullable()).or_default(),
        /// The CA certificate with which to verify the server.
        ca_file: Option<PathBuf> = key("caFile", file().nullable()).or_default(),
    }

    /// Where some of a chart's dependencies come from.
    pub struct Repository {
        /// The repository's URL. The entry applies to each dependency at or below it.
        url: String = key("url", text(url)).required(),
        /// The name by which Chart.yaml refers to it, as `@NAME` or `alias:NAME`.
        name: Option<String> = key("name", text(Node::non_blank)),
        access: Access = access(),
    }
}

impl Access {
    pub const KEYS: [&str; 4] = ["plainHttp", "usernameEnv", "passwordEnv", "caFile"];

    pub fn has_login(&self) -> bool {
        self.username_env.is_some()
    }
}

impl Repository {
    pub fn is_url(text: &str) -> bool {
        matches!(scheme(text), Some("oci" | "http" | "https")) && Server::of(text).is_some()
    }

    /// Whether an address is on this one's server, and at or below its path.
    pub fn serves(&self, address: &str) -> bool {
        self.path_to(address).is_some()
    }

    /// An address that it serves, with the login that its own URL holds.
    pub fn with_own_login(&self, address: &str) -> Option<String> {
        UrlLogin::of(&self.url)?;
        Some(self.url.trim_end_matches('/').to_owned() + &self.path_to(address)?)
    }

    fn path_to(&self, address: &str) -> Option<String> {
        let (own_server, own_path) = Server::and_path(&self.url)?;
        let (server, path) = Server::and_path(address)?;
        let rest = path.strip_prefix(own_path.trim_end_matches('/'))?;
        let is_below = rest.is_empty() || rest.starts_with('/');
        (server == own_server && is_below).then(|| rest.to_owned())
    }
}

pub fn access() -> Keys<Access> {
    Access::keys().then(|access, fields, _| {
        let (given, missing) = match (&access.username_env, &access.password_env) {
            (Some(_), None) => ("usernameEnv", "passwordEnv"),
            (None, Some(_)) => ("passwordEnv", "usernameEnv"),
            _ => return Ok(()),
        };
        Err(fields.error_at(given, format!("a login needs `{missing}` too")))
    })
}

pub fn repositories() -> Format<Vec<Repository>> {
    Repository::keys().in_map("a repository").many()
}

/// The error does not quote the text, which may be the password itself.
fn variable(node: &Node) -> Result<String> {
    let name = node.text()?;
    let is_name = name.starts_with(|c: char| !c.is_ascii_digit())
        && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
    let advice = "a login takes the name of an environment variable, such as REGISTRY_PASSWORD, and not its value";
    is_name
        .then(|| name.into())
        .ok_or_else(|| node.error(advice))
}

fn url(node: &Node) -> Result<String> {
    valid(node, "an oci, http or https URL", Repository::is_url)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_login_does_not_go_to_a_host_whose_name_only_starts_alike() {
        let repository = Repository {
            url: "oci://charts.example.org/".into(),
            name: None,
            access: Access::default(),
        };
        assert!(repository.serves("oci://charts.example.org"));
        assert!(repository.serves("oci://charts.example.org/team"));
        assert!(repository.serves("oci://Charts.Example.org:443/team"));
        assert!(!repository.serves("oci://charts.example.org:5000"));
        assert!(!repository.serves("http://charts.example.org"));
        assert!(!repository.serves("oci://charts.example.org@other.test"));
        assert!(!repository.serves("oci://charts.example.org.other.test"));
    }
}
