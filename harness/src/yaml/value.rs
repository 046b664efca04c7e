//! One document to a value, as kubectl reads it. serde_yaml's parser has the same origin as
//! kubectl's, and so accepts the same departures from the YAML specification.

use std::cell::{Cell, RefCell};
use std::fmt;

use serde::de::{self, DeserializeSeed, IgnoredAny, VariantAccess};
use serde_json::{Map, Value};

use super::error::{Error, Result};
use super::scalar::{float, key_text, plain_value};
use super::text::decode;

/// The parser holds a whole document in memory, so lines and items are counted before it starts.
const MAX_ITEMS: usize = 1_000_000;
/// The parser's time for each item grows with the brackets open around it.
const MAX_OPEN_BRACKETS: usize = 10_000;
/// What aliases may add to a document, in bytes of memory.
const MAX_EXPANSION: usize = 64 << 20;

#[derive(Clone, Copy, PartialEq)]
pub enum Extent {
    Whole,
    /// Only the top-level keys that sorting needs.
    Header,
}

pub fn parse_value(text: &str, extent: Extent) -> Result<Value> {
    parse(text, extent, &RefCell::default())
}

/// With each key that one of its maps has twice.
pub fn parse_noting_duplicates(text: &str) -> Result<(Value, Vec<String>)> {
    let duplicates = RefCell::default();
    Ok((parse(text, Extent::Whole, &duplicates)?, duplicates.take()))
}

fn parse(text: &str, extent: Extent, duplicates: &RefCell<Vec<String>>) -> Result<Value> {
    let items = count_items(text).map_err(|cause| Error::new(None, cause))?;
    if let Some(value) = as_json(text) {
        return Ok(value);
    }
    // kubectl ends the last line, which shows in a block scalar.
    let ended = (!text.ends_with('\n')).then(|| format!("{text}\n"));
    let source = ended.as_deref().unwrap_or(text);
    let Some(document) = serde_yaml::Deserializer::from_str(source).next() else {
        return Ok(Value::Null);
    };
    let budget = Cell::new(MAX_EXPANSION + source.len() + items * 256);
    // Aliases are counted wherever they are: kubectl and Helm would expand them all.
    let has_aliases = source.contains('&') && source.contains('*');
    let reader = Reader {
        source,
        extent: if has_aliases { Extent::Whole } else { extent },
        budget: &budget,
        duplicates,
    };
    reader.deserialize(document).map_err(|error| {
        let mut cause = error.to_string();
        // Its positions count from the document, not from the file.
        cause.truncate(cause.find(" at line ").unwrap_or(cause.len()));
        let cause = cause
            .replace("recursion limit exceeded", "nested more than 128 deep")
            .replace("repetition limit exceeded", TOO_MANY_ALIASES);
        Error::new(error.location().map(|at| at.line()), cause)
    })
}

/// A file of another program's, whose keys are known. A number that is read as text keeps its spelling.
pub fn typed<T: serde::de::DeserializeOwned>(bytes: &[u8]) -> Result<T, String> {
    let text = decode(bytes).map_err(|error| error.message)?;
    serde_yaml::from_str(&text).map_err(|error| error.to_string())
}

/// A file of one document that is no Kubernetes object, such as a kind config.
pub fn one_value(bytes: &[u8]) -> Result<Value, String> {
    let text = decode(bytes).map_err(|error| error.message)?;
    parse_value(&text, Extent::Whole).map_err(|Error { line, message, .. }| match line {
        Some(line) => format!("line {line}: {message}"),
        None => message,
    })
}

const TOO_MANY_ALIASES: &str = "too many values, or aliases expand them by more than 64 MiB";

pub fn as_json(text: &str) -> Option<Value> {
    let is_object = text.trim_start().starts_with('{');
    is_object.then(|| serde_json::from_str(text).ok())?
}

fn count_items(text: &str) -> Result<usize, String> {
    let (mut items, mut open, mut work, mut previous) = (0, 0usize, 0, 0);
    for byte in text.bytes() {
        match (previous, byte) {
            (_, b'[' | b'{') => (items, open) = (items + 1, open + 1),
            (_, b']' | b'}') => open = open.saturating_sub(1),
            (_, b'\n' | b',') | (b'-' | b'?', b' ') => (items, work) = (items + 1, work + open),
            _ => {}
        }
        if open > MAX_OPEN_BRACKETS || work > 128 * MAX_ITEMS {
            return Err("nested more than 128 deep".into());
        }
        previous = byte;
    }
    if items > MAX_ITEMS {
        return Err(format!(
            "one document has more than {MAX_ITEMS} lines and items; split it with `---`"
        ));
    }
    Ok(items)
}

#[derive(Clone, Copy)]
struct Reader<'a> {
    source: &'a str,
    extent: Extent,
    budget: &'a Cell<usize>,
    duplicates: &'a RefCell<Vec<String>>,
}

impl Reader<'_> {
    fn spend<E: de::Error>(self, bytes: usize) -> Result<(), E> {
        let left = self.budget.get().checked_sub(bytes);
        let left = left.ok_or_else(|| E::custom(TOO_MANY_ALIASES))?;
        self.budget.set(left);
        Ok(())
    }

    fn inner(self) -> Self {
        let extent = Extent::Whole;
        Self { extent, ..self }
    }

    /// serde_yaml does not say whether a scalar was quoted. But the scalar is a slice of the
    /// source, so the text before that slice shows it.
    fn is_plain(self, scalar: &str) -> bool {
        let (start, address) = (self.source.as_ptr().addr(), scalar.as_ptr().addr());
        let offset = address.checked_sub(start);
        let Some(before) = offset.and_then(|at| self.source.get(..at)) else {
            return false;
        };
        let mut tokens = before.trim_end_matches(' ').rsplit([' ', '\n', '[', ',']);
        let is_tagged = tokens.next().is_some_and(|token| token.starts_with('!'));
        !before.ends_with(['"', '\'']) && !is_tagged
    }
}

impl<'de> DeserializeSeed<'de> for Reader<'_> {
    type Value = Value;

    fn deserialize<D: de::Deserializer<'de>>(self, from: D) -> Result<Value, D::Error> {
        self.spend(32)?;
        from.deserialize_any(self)
    }
}

impl<'de> de::Visitor<'de> for Reader<'_> {
    type Value = Value;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a value that JSON can hold")
    }

    fn visit_unit<E>(self) -> Result<Value, E> {
        Ok(Value::Null)
    }

    fn visit_none<E>(self) -> Result<Value, E> {
        Ok(Value::Null)
    }

    fn visit_bool<E>(self, value: bool) -> Result<Value, E> {
        Ok(value.into())
    }

    fn visit_i64<E>(self, value: i64) -> Result<Value, E> {
        Ok(value.into())
    }

    fn visit_u64<E>(self, value: u64) -> Result<Value, E> {
        Ok(value.into())
    }

    fn visit_i128<E: de::Error>(self, value: i128) -> Result<Value, E> {
        self.visit_f64(value as f64)
    }

    fn visit_u128<E: de::Error>(self, value: u128) -> Result<Value, E> {
        self.visit_f64(value as f64)
    }

    fn visit_f64<E: de::Error>(self, value: f64) -> Result<Value, E> {
        float(value).ok_or_else(|| E::custom("a number that JSON lacks; quote it"))
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<Value, E> {
        self.spend(text.len())?;
        if self.is_plain(text) {
            plain_value(text).map_err(E::custom)
        } else {
            Ok(text.into())
        }
    }

    /// kubectl ignores a tag that it does not know.
    fn visit_enum<A: de::EnumAccess<'de>>(self, tagged: A) -> Result<Value, A::Error> {
        let (IgnoredAny, content) = tagged.variant()?;
        content.newtype_variant_seed(self)
    }

    fn visit_seq<A: de::SeqAccess<'de>>(self, mut items: A) -> Result<Value, A::Error> {
        let mut list = Vec::new();
        while let Some(item) = items.next_element_seed(self.inner())? {
            list.push(item);
        }
        Ok(Value::Array(list))
    }

    fn visit_map<A: de::MapAccess<'de>>(self, mut entries: A) -> Result<Value, A::Error> {
        self.spend(512)?;
        let (mut map, mut has_merge) = (Map::new(), false);
        while let Some(key) = entries.next_key_seed(self.inner())? {
            let key = key_text(key).map_err(de::Error::custom)?;
            let is_in_header = matches!(&*key, "apiVersion" | "kind" | "metadata" | "items" | "<<");
            if self.extent == Extent::Header && !is_in_header {
                entries.next_value::<IgnoredAny>()?;
                continue;
            }
            // A key may well override one that was merged.
            has_merge |= key == "<<";
            if !has_merge && map.contains_key(&key) {
                self.duplicates.borrow_mut().push(key.clone());
            }
            match entries.next_value_seed(self.inner())? {
                // For kubectl a merge overrides the keys above it; in a list the first map wins.
                Value::Object(merged) if key == "<<" => map.extend(merged),
                Value::Array(maps) if key == "<<" => {
                    for merged in maps.into_iter().rev() {
                        let Value::Object(merged) = merged else {
                            return Err(de::Error::custom("`<<` takes a map or a list of maps"));
                        };
                        map.extend(merged);
                    }
                }
                value => drop(map.insert(key, value)),
            }
        }
        Ok(Value::Object(map))
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_key_is_a_duplicate_only_within_one_map_and_not_over_a_merge() {
        let (value, twice) = parse_noting_duplicates("a: [{b: 1, 'b': 2}]\nb: 3").unwrap();
        assert_eq!(
            (value, twice),
            (json!({"a": [{"b": 2}], "b": 3}), vec!["b".into()])
        );
        for (text, expected) in [
            ("a: {c: 1}\nb: {c: 1}", &[][..]),
            ("a: &a {c: 1}\nb: {<<: *a, c: 2}", &[]),
            ("a: 1\nb: 1\na: 1\nb: 1", &["a", "b"]),
        ] {
            assert_eq!(parse_noting_duplicates(text).unwrap().1, expected, "{text}");
        }
    }
}
