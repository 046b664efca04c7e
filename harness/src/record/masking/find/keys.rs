//! What a key's name says of its value, in any spelling: `dbPassword`, `DB_PASSWORD`, `--db.password`.

use std::sync::LazyLock;

use heck::ToSnakeCase;
use regex::Regex;

/// How likely a value is to be a secret, by where it stands.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Hint {
    None,
    /// It names a Secret, unless it cannot be a name.
    Reference,
    /// It is a secret if it looks generated.
    Weak,
    Strong,
}

/// The hints for a key's own value, and for those of its fields whose names say nothing.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Place {
    pub own: Hint,
    fields: Hint,
}

/// Every key that can suggest a secret has one of these in it.
pub const TELLING_PARTS: &str = r"(?i-u:pass|pw|secret|token|key|cred|auth|salt|pepper|cookie|bearer|jwt|license|webhook|slack|signature|(?:\b|_)(?:pat|pin|sig)\b)";

/// A word that ends so names a secret, as `pgpassword` does.
#[rustfmt::skip]
const SECRET_ENDINGS: &[&str] = &[
    "password", "passwd", "passphrase", "passcode", "pass", "pwd", "pw", "secret", "token", "credential", "credentials",
    "creds", "masterauth", "basicauth",
];
const SECRET_WORDS: [&str; 4] = ["pat", "pin", "salt", "pepper"];
const LOOK_ALIKES: [&str; 4] = ["bypass", "compass", "surpass", "askpass"];
/// Each of the items or fields under these is a secret.
const GROUPS: [&str; 5] = ["passwords", "tokens", "credential", "credentials", "creds"];
const COUNTS: [&str; 7] = ["max", "min", "num", "total", "input", "output", "context"];
/// A secret in some programs, and a setting in others.
#[rustfmt::skip]
const DOUBTFUL_WORDS: &[&str] = &[
    "auth", "authorization", "bearer", "cookie", "jwt", "license", "sig", "signature",
];
/// Before `key`, these make it a secret and not the key of a map.
#[rustfmt::skip]
const KINDS_OF_KEY: &[&str] = &[
    "access", "account", "admin", "api", "app", "application", "auth", "client", "consumer", "deploy", "encrypt",
    "encryption", "fernet", "hmac", "jwt", "license", "master", "private", "secret", "session", "shared", "sign",
    "signing", "ssh", "unseal",
];
/// Before `secret`, these make it the name of a Secret.
#[rustfmt::skip]
const KINDS_OF_REFERENCE: &[&str] = &[
    "ca", "cert", "certificate", "certs", "config", "configuration", "credential", "credentials", "creds", "env",
    "external", "extra", "from", "k8s", "key", "kubeconfig", "kubernetes", "password", "pull", "registry", "ssl", "tls",
    "use", "vars",
];
/// A key that ends so tells something about a secret, or about another thing altogether.
#[rustfmt::skip]
const DESCRIPTIONS: &[&str] = &[
    "address", "algorithm", "annotations", "arn", "audience", "bucket", "claim", "class", "command", "database",
    "description", "digest", "dir", "directory", "domain", "driver", "duration", "email", "enabled", "endpoint",
    "expiration", "expiry", "field", "file", "filename", "folder", "format", "header", "helper", "host", "hostname", "id",
    "image", "interval", "issuer", "items", "kind", "label", "labels", "length", "lifetime", "location", "login",
    "method", "mode", "mount", "name", "names", "namespace", "override", "path", "period", "policy", "port", "prefix",
    "property", "provider", "region", "registry", "repository", "resources", "role", "schedule", "scope", "seconds",
    "selector", "server", "size", "sock", "socket", "source", "stdin", "store", "strategy", "suffix", "tag", "timeout",
    "ttl", "type", "uri", "url", "user", "username", "version",
];
/// These say how a value is written, and leave its meaning to the words before them.
#[rustfmt::skip]
const FORMS: &[&str] = &[
    "b64", "base", "base64", "bcrypt", "content", "contents", "data", "encoded", "hash", "hex", "inline", "json",
    "literal", "plain", "plaintext", "raw", "string", "text", "value", "values",
];

static TELLING: LazyLock<Regex> = LazyLock::new(|| regex(TELLING_PARTS));

/// For a constant pattern that is no literal, which `regex!` needs.
pub fn regex(pattern: &str) -> Regex {
    Regex::new(pattern).expect("the pattern is a constant, and is tested")
}

impl Place {
    pub const NONE: Self = Self::new(Hint::None, Hint::None);

    const fn new(own: Hint, fields: Hint) -> Self {
        Self { own, fields }
    }

    pub fn of(key: &str) -> Self {
        Self::NONE.field(key)
    }

    pub fn field(self, key: &str) -> Self {
        if self == Self::NONE && !TELLING.is_match(key) {
            return self;
        }
        let snake = key.to_snake_case();
        let words = snake.split('_').filter(|word| !FORMS.contains(word));
        let words = words.map(|word| word.trim_end_matches(|c: char| c.is_ascii_digit()));
        let words = Vec::from_iter(words.filter(|word| !word.is_empty()));
        if words.is_empty() {
            return self;
        }
        match Self::by_words(&words) {
            // As in `existingSecret: {password: db-password}`, which names a key.
            Some(place) if self.fields == Hint::Reference => Self {
                own: place.own.min(Hint::Weak),
                ..place
            },
            Some(place) => place,
            None if self.fields == Hint::Reference => Self::NONE,
            None => Self::new(self.fields, self.fields.min(Hint::Weak)),
        }
    }

    /// `None` if the words say nothing.
    fn by_words(words: &[&str]) -> Option<Self> {
        let (&last, rest) = words.split_last()?;
        let before = rest.last().copied().unwrap_or_default();
        let ends = |word: &str, endings: &[&str]| endings.iter().any(|it| word.ends_with(it));
        let is_secret = |word: &str| {
            SECRET_WORDS.contains(&word) || ends(word, SECRET_ENDINGS) && !ends(word, &LOOK_ALIKES)
        };
        let is_secret_key = |key: &str, before: &str| match key.strip_suffix("key") {
            Some("") => KINDS_OF_KEY.contains(&before),
            Some(kind) => ends(kind, KINDS_OF_KEY),
            None => false,
        };
        let are_secret_keys = |keys: &str| {
            let key = keys.strip_suffix('s');
            key.is_some_and(|key| is_secret_key(key, before))
        };
        let (own, fields) = match last {
            _ if words.contains(&"existing") && words.iter().any(|it| it.starts_with("secret")) => {
                (Hint::Reference, Hint::Reference)
            }
            "ref" | "refs" => (Hint::None, Hint::Reference),
            "secret" | "secrets" if KINDS_OF_REFERENCE.contains(&before) => {
                (Hint::Reference, Hint::Weak)
            }
            "secrets" => (Hint::Reference, Hint::Weak),
            "keys" if before == "secret" => (Hint::Reference, Hint::Reference),
            // nginx's.
            "pass" if ends(before, &["proxy", "cgi", "grpc", "uwsgi"]) => (Hint::Weak, Hint::None),
            "tokens" if rest.iter().any(|word| COUNTS.contains(word)) => (Hint::None, Hint::None),
            "id" if before == "secret" || rest.ends_with(&["access", "key"]) => {
                (Hint::Strong, Hint::None)
            }
            _ if ends(last, &GROUPS) => (Hint::Strong, Hint::Strong),
            _ if are_secret_keys(last) => (Hint::Strong, Hint::Strong),
            _ if is_secret(last) || is_secret_key(last, before) => (Hint::Strong, Hint::Weak),
            _ if DESCRIPTIONS.contains(&last) => (Hint::None, Hint::None),
            _ if ends(last, &["key", "keys"]) || DOUBTFUL_WORDS.contains(&last) => {
                (Hint::Weak, Hint::None)
            }
            _ if rest.iter().any(|word| is_secret(word)) => (Hint::Weak, Hint::Weak),
            _ => return None,
        };
        Some(Self::new(own, fields))
    }
}

/// Whether the key by itself calls its value a secret.
pub fn is_telling(key: &str) -> bool {
    Place::of(key).own == Hint::Strong
}

/// Whether a URL under this key is all that a caller needs, as a chat's incoming webhook is.
pub fn is_webhook(key: &str) -> bool {
    let key = key.to_ascii_lowercase();
    key.contains("webhook") || key.contains("slack")
}

/// Whether a value may follow this key after a mere space, as in `requirepass VALUE`. What follows
/// `secret` or `token` so is the next word of a command or a sentence.
pub fn takes_value_after_space(key: &str) -> bool {
    let key = key.to_ascii_lowercase();
    let parts = ["pass", "pw", "masterauth"];
    key.starts_with('-') || parts.iter().any(|it| key.contains(it))
}

pub fn is_in_key(c: char) -> bool {
    c.is_ascii_alphanumeric() || "_-.".contains(c)
}
