//! How a private chart repository or registry is reached.

use std::path::PathBuf;

use super::define::*;
use super::paths::{file, scheme};
use super::values::valid;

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
        /// The certificate of the authority that signed the server's.
        ca_file: Option<PathBuf> = key("caFile", file().nullable()).or_default(),
    }

    /// Where some of a chart's dependencies come from.
    pub struct Repository {
        /// Its address, or the start of it.
        url: String = key("url", text(url)).required(),
        /// For a dependency whose repository is `@NAME`.
        name: Option<String> = key("name", text(Node::non_blank)),
        access: Access = access(),
    }
}

impl Access {
    pub(super) const KEYS: [&str; 4] = ["plainHttp", "usernameEnv", "passwordEnv", "caFile"];
}

impl Repository {
    /// Whether a dependency's `repository` means this one.
    pub fn serves(&self, repository: &str) -> bool {
        let rest = repository.strip_prefix(self.url.trim_end_matches('/'));
        rest.is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
    }
}

pub fn access() -> Keys<Access> {
    Access::keys().then(
        |access, fields, _| match (&access.username_env, &access.password_env) {
            (Some(_), None) => {
                Err(fields.error_at("usernameEnv", "a login needs `passwordEnv` too"))
            }
            (None, Some(_)) => {
                Err(fields.error_at("passwordEnv", "a login needs `usernameEnv` too"))
            }
            _ => Ok(()),
        },
    )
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
    valid(node, "an oci, http or https URL", |url| {
        matches!(scheme(url), Some("oci" | "http" | "https"))
    })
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
        assert!(!repository.serves("oci://charts.example.org.other.test"));
    }
}
