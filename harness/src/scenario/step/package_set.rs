//! The packages that an action names: one, a list, or `"*"`.

use crate::scenario::define::*;
use crate::scenario::values::package_key;
use crate::wording::listed;

const ALL: &str = "*";

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum PackageSet {
    /// One package of each release. Which one is known only when the step runs.
    All,
    /// At least one, in the order in which to act on them.
    Listed(Vec<String>),
}

impl PackageSet {
    pub fn one(key: &str) -> Self {
        Self::Listed(vec![key.into()])
    }

    /// `None` unless it names exactly one.
    pub fn only(&self) -> Option<&str> {
        match self.named() {
            [only] => Some(only),
            _ => None,
        }
    }

    /// Nothing for `"*"`.
    pub fn named(&self) -> &[String] {
        match self {
            Self::All => &[],
            Self::Listed(keys) => keys,
        }
    }

    pub fn may_include(&self, key: &str) -> bool {
        *self == Self::All || self.named().iter().any(|it| it == key)
    }

    /// Each package that it may stand for.
    pub fn candidates(&self, context: &Context) -> Vec<String> {
        match self {
            Self::All => context.packages.keys().cloned().collect(),
            Self::Listed(keys) => keys.clone(),
        }
    }

    pub fn format() -> Format<Self> {
        let (reader, writer) = (package_key().one_or_more(), package_key().one_or_more());
        Format {
            forms: reader.forms,
            read: Box::new(move |node, context| {
                let is_all = |item: &Node| item.written() == Some(ALL);
                match node.as_list() {
                    [only] if is_all(only) => return Ok(Self::All),
                    items if items.iter().any(is_all) => {
                        return Err(node.error("`\"*\"` stands alone, and cannot be in a list"));
                    }
                    _ => {}
                }
                let keys = (reader.read)(node, context)?;
                check_releases(&keys, context).map_err(|why| node.error(why))?;
                Ok(Self::Listed(keys))
            }),
            write: Box::new(move |set| match set {
                Self::All => ALL.into(),
                Self::Listed(keys) => (writer.write)(keys),
            }),
        }
    }
}

impl std::fmt::Display for PackageSet {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::All => f.write_str("every release"),
            Self::Listed(keys) => f.write_str(&listed(keys, usize::MAX)),
        }
    }
}

fn check_releases(keys: &[String], context: &Context) -> Result<(), String> {
    for (position, key) in keys.iter().enumerate() {
        let mut earlier = keys[..position].iter();
        match earlier.find(|other| context.same_release(key, other) == Some(true)) {
            Some(other) if other == key => return Err(format!("`{key}` is in the list twice")),
            Some(other) => {
                return Err(format!(
                    "`{other}` and `{key}` are versions of one release; give each a step of its own"
                ));
            }
            None => {}
        }
    }
    Ok(())
}
