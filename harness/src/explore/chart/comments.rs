//! What values.yaml says beside its values: examples, descriptions and anchors.

use std::collections::BTreeMap;

use regex::regex;
use serde_json::Value;

use crate::explore::values::{Key, Segment, is_collection, is_truthy, nested};
use crate::yaml::{self, Extent};

#[derive(Default)]
pub struct Comments {
    pub entries: BTreeMap<Key, Entry>,
    /// Keys and values that are commented out, each in its place.
    pub examples: Value,
    /// The keys that are commented out right below an empty map, at its depth. They may be its
    /// entries, or its neighbours.
    pub trailing: BTreeMap<Key, Value>,
}

#[derive(Default)]
pub struct Entry {
    pub line: usize,
    /// The comments above it and beside it.
    pub description: String,
    /// Other values repeat it.
    pub has_anchor: bool,
}

/// The key of the last line that had one.
struct Open {
    column: usize,
    key: Key,
    is_empty: bool,
}

/// A line of a comment, without its `#`.
#[derive(Clone, Copy)]
struct Commented<'a> {
    /// Of the `#`.
    column: usize,
    text: &'a str,
}

impl Comments {
    pub fn example(&self, key: &Key) -> Option<&Value> {
        key.get(&self.examples).filter(|it| !it.is_null())
    }

    /// `root` is where the file's values are. A later file's entries replace an earlier one's.
    pub fn read(&mut self, text: &str, root: &Key) {
        let (mut open, mut run) = (Vec::<Open>::new(), Vec::new());
        let (mut skipped_beyond, mut is_adjacent) = (None, false);
        for (line, number) in text.lines().chain([""]).zip(1..) {
            let (column, content) = (depth(line), line.trim());
            if skipped_beyond.is_some_and(|it| column > it || content.is_empty()) {
                continue;
            }
            skipped_beyond = None;
            if content.starts_with('#') {
                let text = line.trim_start().trim_start_matches('#').trim_end();
                run.push(Commented { column, text });
                continue;
            }
            self.read_examples(&run, &open, root, is_adjacent);
            let above = std::mem::take(&mut run);
            let entry = regex!(r#"^["']?([\w./-]+)["']?:(?:\s+([^#]*))?(?:#(.*))?$"#);
            let entry = entry.captures(content);
            is_adjacent = entry.is_some();
            let Some(entry) = entry else {
                // The entries of a list have no keys of their own.
                skipped_beyond = content.starts_with('-').then_some(column);
                continue;
            };
            let part = |index| entry.get(index).map_or("", |it| it.as_str().trim());
            open.retain(|it| it.column < column);
            let key = open.last().map_or(root, |it| &it.key).field(part(1));
            let lines = Vec::from_iter(above.iter().map(|it| it.text).chain([part(3)]));
            let is_empty = ["", "{}", "[]", "\"\"", "''", "null", "~"].contains(&part(2));
            if let Some(example) = inline_example(&lines).filter(|_| is_empty) {
                self.add_example(&key, example);
            }
            let entry = Entry {
                line: number,
                description: lines.join("\n"),
                has_anchor: part(2).starts_with('&'),
            };
            self.entries.insert(key.clone(), entry);
            skipped_beyond = part(2).starts_with(['|', '>']).then_some(column);
            open.push(Open {
                column,
                key,
                is_empty,
            });
        }
    }

    /// `is_adjacent`: no blank line parts the comments from the last key.
    fn read_examples(&mut self, run: &[Commented], open: &[Open], root: &Key, is_adjacent: bool) {
        let mut last = open.last().filter(|it| it.is_empty && is_adjacent);
        let mut rest = run;
        while let Some(first) = rest.first() {
            let (block, after) = rest.split_at(block_len(rest));
            rest = after;
            // These begin the description of the next key.
            if first.text.starts_with(" -- ") || first.text.starts_with(" @param") {
                last = None;
            }
            let Some(example) = parse(block) else {
                continue;
            };
            let column = first.column + depth(first.text).saturating_sub(1);
            let parent = open
                .iter()
                .rfind(|it| it.column < first.column && !it.is_empty_leaf(last));
            match (last, &example) {
                (Some(last), Value::Object(it)) if it.contains_key(last.key.name()) => {
                    self.add_example(&last.key.parent(), example);
                }
                (Some(last), Value::Array(_)) => self.add_example(&last.key, example),
                (Some(last), _) if column > last.column => self.add_example(&last.key, example),
                (_, Value::Array(_)) => {}
                _ => {
                    if let Some(last) = last {
                        let trailing = self.trailing.entry(last.key.clone()).or_default();
                        add_missing(trailing, example.clone());
                    }
                    self.add_example(parent.map_or(root, |it| &it.key), example);
                }
            }
        }
    }

    fn add_example(&mut self, key: &Key, example: Value) {
        let (mut placed, path): (_, &[Segment]) = (Value::Null, key.segments());
        nested(&mut placed, path, &example);
        add_missing(&mut self.examples, placed);
    }
}

impl Open {
    fn is_empty_leaf(&self, last: Option<&Self>) -> bool {
        last.is_some_and(|it| it.key == self.key)
    }
}

/// The first example of a key counts.
fn add_missing(into: &mut Value, example: Value) {
    match (into, example) {
        (Value::Object(own), Value::Object(entries)) => {
            for (name, value) in entries {
                add_missing(own.entry(name).or_insert(Value::Null), value);
            }
        }
        (into, example) if !is_truthy(into) => *into = example,
        _ => {}
    }
}

fn depth(line: &str) -> usize {
    line.len() - line.trim_start().len()
}

/// One key with all that is below it, or a whole list. Any other line stands alone.
fn block_len(lines: &[Commented]) -> usize {
    let Some((first, rest)) = lines.split_first() else {
        return 0;
    };
    let (start, column) = (first.text.trim_start(), |it: &Commented| {
        it.column + depth(it.text)
    });
    if !start.starts_with("- ") && name_of(start).is_none() {
        return 1;
    }
    let takes_items = start.starts_with("- ") || start.ends_with(':');
    let is_inside = |it: &&Commented| {
        let is_item = takes_items && it.text.trim_start().starts_with("- ");
        !it.text.is_empty()
            && (column(it) > column(first) || column(it) == column(first) && is_item)
    };
    1 + rest.iter().take_while(is_inside).count()
}

/// The key that the line starts with, unless it starts like a sentence.
fn name_of(line: &str) -> Option<&str> {
    let entry =
        regex!(r#"^["']?([a-z][\w./-]*|[A-Z][A-Z0-9_]+)["']?:(?: +(.*))?$"#).captures(line)?;
    let (name, value) = (
        entry.get(1)?.as_str(),
        entry.get(2).map_or("", |it| it.as_str()),
    );
    let is_label = regex!(
        r"(?i)^(refs?|see|e\.?g\.?|i\.?e\.?|ex|examples?|defaults?|todo|note|docs?|warning|important|deprecated|usage|options|format|source)$"
    );
    let is_prose =
        value.split_whitespace().count() > 3 && !value.contains(['"', '\'', '{', '[', '#']);
    (!is_label.is_match(name) && !is_prose).then_some(name)
}

fn parse(block: &[Commented]) -> Option<Value> {
    let start = block.first()?.text.trim_start();
    let is_item =
        start.starts_with("- ") && (start.split_whitespace().count() < 5 || start.contains(": "));
    (is_item || name_of(start).is_some()).then_some(())?;
    let lines = block
        .iter()
        .map(|it| format!("{}{}\n", " ".repeat(it.column), it.text));
    let value = yaml::parse_value(&String::from_iter(lines), Extent::Whole).ok()?;
    is_collection(&value).then_some(value)
}

/// As in "For example {a: 1}".
fn inline_example(lines: &[&str]) -> Option<Value> {
    let pattern = regex!(r"(?i)(?:example|e\.g\.?)[:,]?\s+`?([\[{].*[\]}])`?\.?$");
    let text = lines.iter().find_map(|it| pattern.captures(it)?.get(1))?;
    yaml::parse_value(text.as_str(), Extent::Whole).ok()
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn an_example_is_found_wherever_people_put_it() {
        let mut comments = Comments::default();
        let text = "\
web:
  # Note: this is prose.
  env: []
  # - name: A
  #   value: b
  resources: {}
    # limits:
    #   cpu: 1
  ## e.g:
  ## hosts:
  ##   - a.test
  hosts: []
  # For example {runAsUser: 1000}
  context: {}

  # nodePort: 30000
  script: |
    # inside: text
  size: &size 1 # Not used.
";
        comments.read(text, &Key::default());
        let expected = json!({"web": {
            "env": [{"name": "A", "value": "b"}],
            "resources": {"limits": {"cpu": 1}},
            "hosts": ["a.test"],
            "context": {"runAsUser": 1000},
            "nodePort": 30000,
        }});
        assert_eq!(comments.examples, expected);
        let size = &comments.entries[&Key::dotted("web.size")];
        assert_eq!(
            (size.line, size.has_anchor, &*size.description),
            (19, true, "Not used.")
        );
    }
}
