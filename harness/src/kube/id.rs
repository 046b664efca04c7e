//! The names of objects and node state, and patterns over names.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use wildmatch::WildMatchPattern;

use crate::wording::display_as_serialized;

/// `kind/name` or `kind/namespace/name`; for node state, `node-label/KEY` and the like.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Id(Arc<str>);

impl Id {
    /// `kind` is the first part as it is written in an ID: `crd`, `pod`, `widget.example.org`.
    pub fn new(kind: &str, namespace: Option<&str>, name: &str) -> Self {
        match namespace {
            Some(namespace) => Self(format!("{kind}/{namespace}/{name}").into()),
            None => Self(format!("{kind}/{name}").into()),
        }
    }

    pub fn kind(&self) -> &str {
        self.0.split_once('/').map_or(&self.0, |(kind, _)| kind)
    }

    /// Everything after the kind.
    pub fn rest(&self) -> &str {
        self.0.split_once('/').map_or("", |(_, rest)| rest)
    }

    /// Not for node state, whose keys may hold a slash.
    pub fn namespace(&self) -> Option<&str> {
        Some(self.rest().split_once('/')?.0)
    }

    pub fn name(&self) -> &str {
        let rest = self.rest();
        rest.split_once('/').map_or(rest, |(_, name)| name)
    }

    /// `value/KEY` is a key of a chart's values, and may hold a slash too.
    pub fn is_value(&self) -> bool {
        self.kind() == "value"
    }

    pub fn is_node_state(&self) -> bool {
        matches!(
            self.kind(),
            "node-label" | "node-annotation" | "node-taint" | "node-resource"
        )
    }
}

/// Matches a whole ID or name. `*` matches anything, slashes too.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct IdPattern(String);

impl IdPattern {
    pub fn matches(&self, text: &str) -> bool {
        // NUL stands in for the one-character wildcard, which patterns do not have.
        WildMatchPattern::<'*', '\0'>::new(&self.0).matches(text)
    }

    pub fn any_matches(patterns: &[Self], text: &str) -> bool {
        patterns.iter().any(|pattern| pattern.matches(text))
    }
}

macro_rules! convert_to_and_from_str {
    ($($name:ty),*) => {$(
        impl $name {
            pub fn as_str(&self) -> &str {
                &self.0
            }
        }

        impl From<&str> for $name {
            fn from(text: &str) -> Self {
                Self(text.into())
            }
        }
    )*};
}
convert_to_and_from_str!(Id, IdPattern);
display_as_serialized!(Id, IdPattern);

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    #[test]
    fn a_pattern_matches_whole_names_only() {
        let pattern = IdPattern::from("crd/*.scheduler.example.org");
        assert!(pattern.matches("crd/queues.scheduler.example.org"));
        assert!(!pattern.matches("crd/queues.scheduler.example.org.other"));
        assert!(IdPattern::from("lease/*").matches("lease/namespace/name"));
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

        #[test]
        fn patterns_agree_with_a_regex(pattern in r"[ab/.?\[*]{0,6}", text in r"[ab/.?\[]{0,6}") {
            let parts: Vec<String> = pattern.split('*').map(regex::escape).collect();
            let regex = regex::Regex::new(&format!("^{}$", parts.join(".*"))).unwrap();
            prop_assert_eq!(IdPattern::from(pattern.as_str()).matches(&text), regex.is_match(&text));
        }
    }
}
