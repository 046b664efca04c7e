//! One way to render a chart, on top of the values that the package has.

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use serde_json::{Map, Value};

use super::key::{Key, Segment};
use super::merge::{is_collection, is_truthy, merge, nested};

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Configuration {
    /// No key has an item.
    pub settings: BTreeMap<Key, Setting>,
    pub circumstances: BTreeSet<Circumstance>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Setting {
    pub value: Value,
    pub trust: Trust,
    /// A number is an integer from `--set`, and a float from a file.
    pub is_integer: bool,
    /// An optional field that its entries go without.
    pub left_out: Option<Key>,
}

/// How sure it is that the chart means to take a value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Trust {
    /// Not even its type is known.
    Guess,
    /// The type is right, and the content is made up.
    Type,
    /// It is from the chart's comments or its schema.
    Example,
    /// The chart offers it, or Kubernetes takes it under this name.
    Offered,
}

/// What a render depends on beside the values.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Circumstance {
    /// The cluster serves this too.
    Api(Arc<str>),
    Upgrade,
    OtherRelease,
    LongRelease,
    OtherNamespace,
    VendorVersion,
    Digest,
    Subchart,
}

impl Circumstance {
    pub const OTHER_RELEASE: &str = "other";
    /// As long as Helm allows.
    pub const LONG_RELEASE: &str = "a-release-name-that-is-just-as-long-as-helm-allows-it";
    pub const OTHER_NAMESPACE: &str = "elsewhere";
    pub const VENDOR_SUFFIX: &str = "-eks-1";
    /// Flux adds the like to the version of a chart from a registry.
    pub const DIGEST: &str = "+0a1b2c3d4e5f";

    /// Whether a sound chart works alike with and without it.
    pub fn is_of_portability(&self) -> bool {
        !matches!(self, Self::Api(_) | Self::Upgrade)
    }
}

/// What a configuration can do without.
#[derive(Clone, Debug, PartialEq)]
pub enum Part {
    Setting(Key),
    Circumstance(Circumstance),
}

impl Setting {
    pub fn new(value: impl Into<Value>, trust: Trust) -> Self {
        Self {
            value: value.into(),
            trust,
            is_integer: false,
            left_out: None,
        }
    }

    /// In a manifest, where its indentation then matters.
    pub fn spans_lines(&self) -> bool {
        match &self.value {
            Value::String(text) => text.contains('\n'),
            other => is_collection(other),
        }
    }

    /// The flag that gives it to Helm.
    pub fn flag(&self, key: &Key) -> [String; 2] {
        let is_word = |text| regex::regex!(r"^[A-Za-z][\w./-]*$").is_match(text);
        let is_keyword = |text: &str| ["true", "false", "null"].contains(&&*text.to_lowercase());
        let (flag, text) = match &self.value {
            Value::String(text) if is_word(text) && !is_keyword(text) => ("--set", text.clone()),
            Value::Bool(_) | Value::Null => ("--set", self.value.to_string()),
            Value::Number(number) if self.is_integer => ("--set", number.to_string()),
            other => ("--set-json", other.to_string()),
        };
        [flag.into(), format!("{}={text}", key.escaped())]
    }
}

impl Configuration {
    pub fn of(key: &Key, setting: Setting) -> Self {
        Self {
            settings: [(key.clone(), setting)].into(),
            ..Self::default()
        }
    }

    pub fn under(mut self, circumstances: impl IntoIterator<Item = Circumstance>) -> Self {
        self.circumstances.extend(circumstances);
        self
    }

    pub fn has(&self, circumstance: &Circumstance) -> bool {
        self.circumstances.contains(circumstance)
    }

    pub fn len(&self) -> usize {
        self.settings.len() + self.circumstances.len()
    }

    pub fn parts(&self) -> Vec<Part> {
        let circumstances = self.circumstances.iter().cloned().map(Part::Circumstance);
        let settings = self.settings.keys().cloned().map(Part::Setting);
        circumstances.chain(settings).collect()
    }

    pub fn without<'a>(&self, parts: impl IntoIterator<Item = &'a Part>) -> Self {
        let mut rest = self.clone();
        for part in parts {
            match part {
                Part::Setting(key) => drop(rest.settings.remove(key)),
                Part::Circumstance(it) => drop(rest.circumstances.remove(it)),
            }
        }
        rest
    }

    pub fn includes(&self, other: &Self) -> bool {
        let has = |(key, setting)| self.settings.get(key) == Some(setting);
        other.settings.iter().all(has) && self.circumstances.is_superset(&other.circumstances)
    }

    /// `None` if the two disagree on a key.
    pub fn with(&self, other: &Self) -> Option<Self> {
        let mut pairs = (self.settings.iter())
            .flat_map(|own| other.settings.iter().map(move |theirs| (own, theirs)));
        if pairs.any(|(own, theirs)| own.0.overlaps(theirs.0) && own != theirs) {
            return None;
        }
        let mut both = self.clone().under(other.circumstances.clone());
        both.settings.extend(other.settings.clone());
        Some(both)
    }

    pub fn touches(&self, key: &Key) -> bool {
        self.settings.keys().any(|own| own.overlaps(key))
    }

    pub fn left_out(&self) -> Option<&Key> {
        self.settings.values().find_map(|it| it.left_out.as_ref())
    }

    pub fn trust(&self) -> Trust {
        let all = self.settings.values().map(|it| it.trust);
        all.min().unwrap_or(Trust::Offered)
    }

    /// As a values file has them.
    pub fn values(&self) -> Map<String, Value> {
        match self.patch(&Key::default()) {
            Value::Object(values) => values,
            _ => Map::new(),
        }
    }

    pub fn flags(&self) -> Vec<String> {
        let flags = self.settings.iter().flat_map(|(key, it)| it.flag(key));
        flags.collect()
    }

    /// The same where only its kind matters, and whether it is empty. That spares a copy of a large map.
    pub fn outline<'a>(&'a self, key: &Key, base: &'a Value) -> Option<Cow<'a, Value>> {
        let own = key.get(base).filter(|it| it.is_object() && is_truthy(it));
        let is_replaced = || self.settings.keys().any(|it| key.is_within(it));
        own.filter(|_| !is_replaced())
            .map(Cow::Borrowed)
            .or_else(|| self.value(key, base))
    }

    /// What a template finds at `key`, once this is laid over `base`.
    pub fn value<'a>(&'a self, key: &Key, base: &'a Value) -> Option<Cow<'a, Value>> {
        let mut around = self.settings.iter().filter(|(own, _)| own.overlaps(key));
        match (around.next(), around.next()) {
            (None, _) => return key.get(base).map(Cow::Borrowed),
            // Only a map is merged with what is there.
            (Some((own, Setting { value, .. })), None)
                if own.len() <= key.len()
                    && !(value.is_object() && own.get(base).is_some_and(is_truthy)) =>
            {
                let found = Segment::follow(&key.segments()[own.len()..], value);
                return found.filter(|it| !it.is_null()).map(Cow::Borrowed);
            }
            _ => {}
        }
        let (settable, mut whole) = (key.settable(), Value::from(Map::new()));
        if let Some(own) = settable.get(base) {
            nested(&mut whole, settable.segments(), own);
        }
        merge(&mut whole, &self.patch(key));
        Segment::follow(key.segments(), &whole).map(|it| Cow::Owned(it.clone()))
    }

    fn patch(&self, around: &Key) -> Value {
        let mut patch = Value::from(Map::new());
        for (key, setting) in self.settings.iter().filter(|(it, _)| it.overlaps(around)) {
            nested(&mut patch, key.segments(), &setting.value);
        }
        patch
    }
}
