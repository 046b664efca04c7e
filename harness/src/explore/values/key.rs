//! The path to a value.

use std::fmt;
use std::sync::Arc;

use serde_json::Value;

use crate::kube::Id;

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Key(Arc<[Segment]>);

#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Segment {
    Field(Arc<str>),
    /// Any entry of a list or a map.
    Item,
}

impl Key {
    pub fn dotted(text: &str) -> Self {
        Self::default().below(text)
    }

    /// `dotted` is a path from here.
    pub fn below(&self, dotted: &str) -> Self {
        (dotted.split('.')).fold(self.clone(), |key, name| key.field(name))
    }

    pub fn field(&self, name: &str) -> Self {
        self.join(&[Segment::Field(name.into())])
    }

    pub fn item(&self) -> Self {
        self.join(&[Segment::Item])
    }

    pub fn join(&self, rest: &[Segment]) -> Self {
        Self(self.0.iter().chain(rest).cloned().collect())
    }

    pub fn segments(&self) -> &[Segment] {
        &self.0
    }

    pub fn len(&self) -> usize {
        self.0.len()
    }

    pub fn prefix(&self, len: usize) -> Self {
        Self(self.0.iter().take(len).cloned().collect())
    }

    pub fn parent(&self) -> Self {
        self.prefix(self.len().saturating_sub(1))
    }

    pub fn names(&self) -> impl DoubleEndedIterator<Item = &str> {
        self.0.iter().filter_map(|segment| match segment {
            Segment::Field(name) => Some(&**name),
            Segment::Item => None,
        })
    }

    /// The last one.
    pub fn name(&self) -> &str {
        self.names().next_back().unwrap_or_default()
    }

    pub fn is_item(&self) -> bool {
        self.0.last() == Some(&Segment::Item)
    }

    /// As far as the first item. Only such a key can be set.
    pub fn settable(&self) -> Self {
        match self.0.iter().position(|it| *it == Segment::Item) {
            Some(len) => self.prefix(len),
            None => self.clone(),
        }
    }

    pub fn is_settable(&self) -> bool {
        !self.0.contains(&Segment::Item)
    }

    /// Whether one of the two is the other, or lies within it.
    pub fn overlaps(&self, other: &Self) -> bool {
        let mut pairs = self.0.iter().zip(&*other.0);
        pairs.all(|(a, b)| a == b || *a == Segment::Item || *b == Segment::Item)
    }

    pub fn is_within(&self, other: &Self) -> bool {
        self.len() >= other.len() && self.overlaps(other)
    }

    /// The first entry stands for an item.
    pub fn get<'a>(&self, values: &'a Value) -> Option<&'a Value> {
        Segment::follow(&self.0, values)
    }

    pub fn id(&self) -> Id {
        Id::new("value", None, &self.to_string())
    }

    /// As `--set` takes it.
    pub fn escaped(&self) -> String {
        let escaped = |name| regex::regex!(r"[.,=\[\\]").replace_all(name, r"\$0");
        Vec::from_iter(self.names().map(escaped)).join(".")
    }
}

impl Segment {
    pub fn follow<'a>(path: &[Self], from: &'a Value) -> Option<&'a Value> {
        path.iter().try_fold(from, |at, step| match (step, at) {
            (Self::Field(name), _) => at.get(&**name),
            (Self::Item, Value::Object(map)) => map.values().next(),
            (Self::Item, _) => at.get(0),
        })
    }
}

impl fmt::Display for Key {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (index, segment) in self.0.iter().enumerate() {
            match segment {
                Segment::Field(name) if index == 0 => write!(f, "{name}")?,
                Segment::Field(name) => write!(f, ".{name}")?,
                Segment::Item => write!(f, "[]")?,
            }
        }
        Ok(())
    }
}
