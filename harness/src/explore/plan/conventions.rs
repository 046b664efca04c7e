//! Values that Kubernetes takes under the names that charts give them.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::LazyLock;

use regex::{Regex, RegexSet, regex};
use serde::Deserialize;
use serde_json::Value;

use crate::explore::values::Key;

#[derive(Deserialize)]
struct Convention {
    name: String,
    value: Value,
}

static TABLE: LazyLock<(RegexSet, Vec<Convention>)> = LazyLock::new(|| {
    let all: Vec<Convention> =
        crate::yaml::typed(include_bytes!("conventions.yaml")).unwrap_or_default();
    let names = RegexSet::new(all.iter().map(|it| format!("(?-u)^(?:{})$", it.name)));
    (names.unwrap_or_else(|_| RegexSet::empty()), all)
});

/// For a key in full, or for the name of a field.
pub fn conventional(name: &str, mark: &str) -> Option<Value> {
    let (names, all) = &*TABLE;
    let words = regex!(r"[A-Z]+[a-z]*|[a-z]+").find_iter(name);
    let ends = words.map(|it| name[it.start()..].to_lowercase());
    let first = ends
        .filter_map(|it| names.matches(&it).into_iter().next())
        .min()?;
    serde_json::from_str(&all[first].value.to_string().replace("MARK", mark)).ok()
}

/// Whether Kubernetes does without the field in an entry of such a list.
pub fn is_optional(key: &Key) -> bool {
    regex!(
        r"(?ix)tls\[\]\.(secretname|hosts)$|ingress.*(rules|hosts)\[\]\.host$
        |\[\]\.(subpath|readonly|protocol|annotations|labels|namespace|nodeport|defaultmode|optional)$"
    )
    .is_match(&key.to_string())
}

/// A word that is a valid name for nearly anything, and that shows where a made-up value went.
pub fn mark(key: &Key) -> String {
    let mut hasher = DefaultHasher::new();
    key.hash(&mut hasher);
    format!("kw{:04x}", hasher.finish() as u16)
}

pub fn marks() -> &'static Regex {
    regex!(r"kw[0-9a-f]{4}")
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_convention_goes_by_the_end_of_a_name() {
        let of = |name| conventional(name, "m");
        assert_eq!(
            of("web.extraVolumeMounts").unwrap()[1],
            json!({"name": "mb", "mountPath": "/mb"})
        );
        assert_eq!(of("service.nodePorts.http"), Some(json!(30123)));
        assert_eq!(of("portName"), None);
    }
}
