//! The login in a URL.

use std::borrow::Cow;

use percent_encoding::percent_decode_str;

/// A URL that holds a login, in its parts.
#[derive(Debug, PartialEq)]
pub struct UrlLogin<'a> {
    scheme: &'a str,
    /// As they are written, so percent-encoded.
    pub(super) user: &'a str,
    pub(super) password: Option<&'a str>,
    /// From the host on.
    rest: &'a str,
}

impl<'a> UrlLogin<'a> {
    pub fn of(url: &'a str) -> Option<Self> {
        let (scheme, address) = url.split_once("://")?;
        let authority = address.split(['/', '?']).next()?;
        let at = authority.rfind('@').or_else(|| {
            // People leave a slash in a password unescaped.
            let (_, port) = authority.rsplit_once(':')?;
            let is_port = port.chars().all(|c| c.is_ascii_digit() || c == ']');
            address.find('@').filter(|_| !is_port)
        })?;
        let (login, rest) = (&address[..at], &address[at + 1..]);
        let parts = login.split_once(':');
        Some(Self {
            scheme,
            user: parts.map_or(login, |(user, _)| user),
            password: parts.map(|(_, password)| password),
            rest,
        })
    }

    /// The logins of all URLs in a text.
    pub(super) fn all_in(text: &'a str) -> impl Iterator<Item = Self> {
        text.match_indices("://").filter_map(|(at, marker)| {
            let address = &text[at + marker.len()..];
            let address = &address[..address.find("://").unwrap_or(address.len())];
            let end = address.find(|c: char| c.is_whitespace() || c == '"');
            Self::of(&text[at..at + marker.len() + end.unwrap_or(address.len())])
        })
    }

    pub fn user(&self) -> Cow<'a, str> {
        percent_decode_str(self.user).decode_utf8_lossy()
    }

    pub fn password(&self) -> Option<Cow<'a, str>> {
        let password = self.password.filter(|it| !it.is_empty());
        password.map(|it| percent_decode_str(it).decode_utf8_lossy())
    }
}

pub fn without_login(url: &str) -> String {
    UrlLogin::of(url).map_or_else(
        || url.to_owned(),
        |it| format!("{}://{}", it.scheme, it.rest),
    )
}
