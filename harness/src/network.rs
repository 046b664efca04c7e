//! Tells a fault of the network or of a server from a fault of what was asked for.

/// It says nothing of the chart or the image, and may pass by itself.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum NetworkFault {
    RateLimited,
    ServerError,
    Dns,
    Timeout,
    Connection,
}

/// In the words of Go, Docker, Podman, containerd, Helm and Git. A name or a tag cannot hold any of
/// them, since each has a space or a colon and a space.
#[rustfmt::skip]
const SIGNS: [(NetworkFault, &[&str]); 5] = [
    (NetworkFault::RateLimited, &["toomanyrequests: ", "too many requests", "code 429", "error: 429", " : 429", "rate limit"]),
    (NetworkFault::ServerError, &["internal server error", "bad gateway", "service unavailable", "service temporarily unavailable",
        "gateway timeout", "gateway time-out", "status code 5", "status code: 5", "status: 5", "returned error: 5", "returned status 5", " : 50", " : 52", " : 53"]),
    (NetworkFault::Dns, &["no such host", "server misbehaving", "name resolution", "could not resolve ", "tcp: lookup ", "udp: lookup "]),
    (NetworkFault::Timeout, &["i/o timeout", "handshake timeout", "timeout exceeded", "deadline exceeded", "timed out", "timeout awaiting",
        "timeout running", "request timeout"]),
    (NetworkFault::Connection, &["connection refused", "connection reset", "network is unreachable", "no route to host", "broken pipe",
        "unexpected eof", ": eof", "failed to connect to", "stream error: ", "empty reply from server", "transfer closed with",
        "early eof", "server sent goaway", "server closed idle connection", "connection closed by"]),
];

impl NetworkFault {
    /// The fault that a program's message tells of, if any.
    pub fn of(message: &str) -> Option<Self> {
        let message = message.to_lowercase();
        let fits = |(_, signs): &(Self, &[&str])| signs.iter().any(|sign| message.contains(sign));
        SIGNS.into_iter().find(fits).map(|(fault, _)| fault)
    }

    /// What `server` does, and the remedy. In two sentences.
    pub fn explain(self, server: &str) -> String {
        match self {
            Self::RateLimited => format!(
                "{server} limits the rate of requests (429). Log in to it, use a mirror, or try again later."
            ),
            Self::ServerError => format!(
                "{server} answers with an error of its own (5xx). Try again later, or use a mirror."
            ),
            Self::Dns => format!(
                "{server} is not found in DNS. Check its name, the network and the proxy settings."
            ),
            Self::Timeout => format!(
                "{server} does not answer in time. Check the network and the proxy settings, or use a mirror."
            ),
            Self::Connection => format!(
                "{server} cannot be reached. Check its address, the network and the proxy settings."
            ),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::NetworkFault::*;
    use super::*;

    #[test]
    fn a_fault_is_read_from_the_words_of_each_program() {
        #[rustfmt::skip]
        let messages = [
            (Some(RateLimited), "toomanyrequests: You have reached your pull rate limit."),
            (Some(RateLimited), "unexpected status from HEAD request to https://r.test/v2/a/manifests/1: 429 Too Many Requests"),
            (Some(ServerError), "received unexpected HTTP status: 503 Service Unavailable"),
            (Some(ServerError), "failed to fetch https://r.test/index.yaml : 521"),
            (Some(Dns), "dial tcp: lookup r.test on 10.0.0.1:53: read udp 10.0.0.2:4->10.0.0.1:53: i/o timeout"),
            (Some(Timeout), "net/http: TLS handshake timeout"),
            (Some(Connection), "Get \"https://r.test/v2/\": dial tcp 10.0.0.1:443: connect: connection refused"),
            (None, "failed to resolve reference \"r.test/timeout:503\": r.test/timeout:503: not found"),
            (None, "r.test/toomanyrequests:429: not found"),
            (None, "failed to fetch https://r.test/index.yaml : 404 Not Found"),
            (None, "pull access denied, repository does not exist or may require authorization"),
        ];
        for (fault, message) in messages {
            assert_eq!(NetworkFault::of(message), fault, "{message}");
        }
    }
}
