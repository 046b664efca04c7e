//! The server that a URL names, which is what a login belongs to.

use std::fmt;

use http::uri::Authority;

use crate::record::masking::without_login;

/// A scheme, a host and a port. Two ways to write the same ones are equal.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Server {
    scheme: String,
    pub host: String,
    /// `None` for the scheme's own.
    port: Option<u16>,
}

impl Server {
    pub fn of(url: &str) -> Option<Self> {
        Self::and_path(url).map(|(server, _)| server)
    }

    /// The server, and all that follows it. `None` for a URL that programs could read in different ways.
    pub fn and_path(url: &str) -> Option<(Self, String)> {
        let url = without_login(url);
        let (scheme, rest) = url.split_once("://")?;
        let (written, path) = rest.split_at(rest.find(['/', '?', '#']).unwrap_or(rest.len()));
        let authority: Authority = written.parse().ok()?;
        let (host, port) = (authority.host(), authority.port_u16());
        if host.is_empty() || written.contains('@') || port.is_none() && host != written {
            return None;
        }
        let scheme = scheme.to_ascii_lowercase();
        let usual_port = if scheme == "http" { 80 } else { 443 };
        let server = Self {
            scheme,
            host: host.to_ascii_lowercase(),
            port: port.filter(|it| *it != usual_port),
        };
        Some((server, path.to_owned()))
    }

    /// For a message. It holds no login.
    pub fn name_in(url: &str) -> String {
        Self::of(url).map_or_else(|| without_login(url), |it| it.to_string())
    }
}

impl fmt::Display for Server {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}://{}", self.scheme, self.host)?;
        self.port.iter().try_for_each(|port| write!(f, ":{port}"))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_server_is_its_scheme_host_and_port_however_they_are_written() {
        for (url, server) in [
            ("HTTPS://Own.Test:443/a?b", Some("https://own.test")),
            ("http://own.test:443", Some("http://own.test:443")),
            ("oci://robot:a/b@[::1]:5000/db", Some("oci://[::1]:5000")),
            ("https://own.test@other.test", Some("https://other.test")),
            ("https://other.test?@own.test", Some("https://other.test")),
            ("https://own.test:99999", None),
            ("https://own.test\\.other.test", None),
            ("oci://", None),
            ("own.test", None),
        ] {
            let found = Server::of(url).map(|it| it.to_string());
            assert_eq!(found.as_deref(), server, "{url}");
        }
    }
}
