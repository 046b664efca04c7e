//! The addresses of Services that an object has in its texts.

use regex::regex;
use serde_json::Value;

use crate::kube::{Id, Object};

/// A lower number after a colon is likelier to be an image's tag.
const LEAST_PORT: i32 = 80;

/// What looks like one. Whether it is, only the Services can tell.
pub struct Address<'a> {
    /// All of the text that has it.
    pub text: &'a str,
    pub name: &'a str,
    /// Of a name that ends in `.svc`.
    pub namespace: Option<&'a str>,
    pub port: Option<i32>,
    pub is_url: bool,
}

impl Address<'_> {
    /// As a pod in the namespace of `from` resolves it.
    pub fn service(&self, from: &Object) -> Id {
        Id::new("service", self.namespace.or(from.namespace()), self.name)
    }
}

pub fn addresses(object: &Object) -> Vec<Address<'_>> {
    let address = regex!(
        r#"(?m)(://|^|[@=\s"',])([a-z][a-z0-9-]*)(?:\.([a-z0-9-]+)\.svc[a-z.]*)?(?::(\d+))?([\s"'/,]|$)"#
    );
    let mut texts = Vec::new();
    if object.id.kind() != "crd" {
        for part in ["spec", "data", "stringData"] {
            add_texts(&object.body[part], &mut texts);
        }
    }
    // Most lines of a large file have none, and this test is the quicker one.
    let may_have_one = |line: &&str| regex!(r"://|\.svc|[a-z0-9]:\d").is_match(line);
    let mut found = Vec::new();
    for text in texts {
        let lines = text.lines().filter(may_have_one);
        for captures in lines.flat_map(|it| address.captures_iter(it)) {
            let part = |at| captures.get(at).map(|it| it.as_str());
            let port = part(4).and_then(|it| it.parse().ok());
            let it = Address {
                text,
                name: part(2).unwrap_or_default(),
                namespace: part(3),
                is_url: part(1) == Some("://"),
                port: port.filter(|it| *it >= LEAST_PORT || part(1) == Some("://")),
            };
            found.extend((it.is_url || it.namespace.is_some() || it.port.is_some()).then_some(it));
        }
    }
    found
}

/// An image's name and tag look like a host and a port.
fn add_texts<'a>(value: &'a Value, texts: &mut Vec<&'a str>) {
    match value {
        Value::Object(map) => (map.iter())
            .filter(|it| it.0 != "image")
            .for_each(|it| add_texts(it.1, texts)),
        Value::Array(items) => items.iter().for_each(|it| add_texts(it, texts)),
        other => texts.extend(other.as_str()),
    }
}
