//! A server that fails for now, as a program tells of it.

use std::fmt;

use regex::regex;

use crate::network::NetworkFault;
use crate::server::Server;

#[derive(Clone, Debug, PartialEq)]
pub struct Outage {
    pub fault: NetworkFault,
    pub server: String,
}

impl Outage {
    /// The one that a program tells of. A URL on that line says where, since a redirect or an index
    /// may have led away from `server`.
    pub fn in_output(output: &str, server: &str) -> Option<Self> {
        output.lines().rev().find_map(|line| {
            let fault = NetworkFault::of(line)?;
            let urls = regex!(r#"https?://[^\s'"]*[^\s'":,]"#).find_iter(line);
            let urls = urls.filter_map(|it| Server::of(it.as_str()));
            let server = urls.last().map_or(server.to_owned(), |it| it.to_string());
            Some(Self { fault, server })
        })
    }
}

/// What the server does, and the remedy.
impl fmt::Display for Outage {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.fault.explain(&self.server))
    }
}

#[cfg(test)]
mod tests {
    use super::NetworkFault::*;
    use super::*;

    #[test]
    fn the_server_is_the_one_that_the_failing_line_names() {
        #[rustfmt::skip]
        let outputs = [
            ("...Unable to get an update (https://a.test):\n\tunexpected EOF\nError: failed to update: [https://a.test]", Some((Connection, "asked"))),
            ("Error: failed to fetch https://files.test/db-1.0.0.tgz : 429 Slow Down", Some((RateLimited, "https://files.test"))),
            ("Error: GET \"https://r.test/v2/db\": GET \"https://auth.test/token\": response status code 503", Some((ServerError, "https://auth.test"))),
            ("fatal: unable to access 'http://u:p@g.test:81/r.git/': Empty reply from server\n: exit status 128", Some((Connection, "http://g.test:81"))),
            ("ssh: Could not resolve hostname g.test: Name or service not known", Some((Dns, "asked"))),
            ("error: hit 27s timeout running '/usr/bin/git fetch --depth=1 https://g.test/r HEAD'", Some((Timeout, "https://g.test"))),
            ("fatal: repository 'https://g.test/r.git/' not found", None),
        ];
        for (output, expected) in outputs {
            let found = Outage::in_output(output, "asked");
            let found = found.as_ref().map(|it| (it.fault, &*it.server));
            assert_eq!(found, expected, "{output}");
        }
    }
}
