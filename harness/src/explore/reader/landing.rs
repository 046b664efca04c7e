//! Finds the field of a manifest that each value goes into.

use regex::regex;

use super::condition::printed;
use super::reading::{Landing, Reading};
use super::symbol::{Dict, Filter, Symbol};
use crate::explore::values::Key;

const MAX_VISITS: usize = 100_000;
const MAX_BYTES: usize = 1 << 20;
const MAX_DEPTH: usize = 60;

/// All that a template could print, with `\0N\0` for each key.
struct Sketch<'a> {
    dicts: &'a [Dict],
    keys: Vec<Key>,
    visits: usize,
}

pub fn find_landings(output: &Symbol, dicts: &[Dict], reading: &mut Reading) {
    let mut sketch = Sketch {
        dicts,
        keys: Vec::new(),
        visits: 0,
    };
    let text = sketch.of(output, 0);
    // The fields that are open, each with its column and whether it is a block scalar.
    let mut open = Vec::<(usize, &str, bool)>::new();
    let (mut has_opened, mut kind) = (false, "");
    for line in text.lines().filter(|it| !it.trim().is_empty()) {
        let content = line.trim_start_matches([' ', '-']);
        let (indent, column) = (
            line.len() - line.trim_start().len(),
            line.len() - content.len(),
        );
        // A list may stand at the column of its field.
        let may_be_item = column > indent || content.starts_with('\0');
        open.retain(|it| it.0 < indent || it.0 == indent && may_be_item && !it.2);
        let is_first = std::mem::take(&mut has_opened);
        let entry = regex!(r"^([\w./-]+):(?: +(.*))?$").captures(content);
        let is_in_text = open.iter().any(|it| it.2);
        let part = |index| entry.as_ref()?.get(index).map(|it| it.as_str().trim());
        let (name, value) = (part(1), part(2).unwrap_or_default());
        let field = name.or(open.last().map(|it| it.1)).unwrap_or_default();
        // The text around what is given to `tpl` is not printed.
        let is_evaluated = name.is_none() && content.contains("{{");
        let keys = sketch.keys_in(content);
        if !is_evaluated && !is_only_keys(content) {
            reading.within_lines.extend(keys.clone().cloned());
        }
        if name == Some("kind") && column == 0 {
            kind = value.trim_matches(['"', '\'']);
        }
        if kind == "Secret" && matches!(open[..], [(_, "data" | "stringData", _), ..]) {
            let entries = sketch.entries_in(content, open.len() == 1);
            reading.into_secrets.extend(entries);
        }
        if is_evaluated || is_only_keys(name.map_or(content, |_| value)) {
            for key in keys {
                reading
                    .landings
                    .entry(key.clone())
                    .or_insert_with(|| Landing {
                        field: field.to_owned(),
                        is_inline: name.is_some() || column > indent,
                        is_in_text,
                        is_first,
                    });
            }
        }
        if let Some(name) = name.filter(|_| value.is_empty() || value.starts_with(['|', '>'])) {
            open.push((column, name, !value.is_empty()));
            has_opened = true;
        }
    }
}

/// Part of a longer text says nothing of the value's form.
fn is_only_keys(text: &str) -> bool {
    regex!(r#"^["']?(\x00\d+\x00)+["']?$"#).is_match(text.trim())
}

impl Sketch<'_> {
    /// The keys that are all of an entry's value on this line. Right under `data`, a key alone is a map of entries.
    fn entries_in(&self, line: &str, is_under_data: bool) -> Vec<Key> {
        // The entry's name may be printed too, as in a loop.
        let (value, is_dump) = line
            .rsplit_once(": ")
            .map_or((line, is_under_data), |it| (it.1, false));
        let keys = self.keys_in(value).filter(|_| is_only_keys(value));
        keys.map(|it| if is_dump { it.item() } else { it.clone() })
            .collect()
    }

    fn keys_in(&self, text: &str) -> impl Iterator<Item = &Key> + Clone {
        let numbers = text.split('\0').skip(1).step_by(2);
        numbers.filter_map(|it| self.keys.get(it.parse::<usize>().ok()?))
    }

    fn of(&mut self, symbol: &Symbol, depth: usize) -> String {
        self.visits += 1;
        if self.visits > MAX_VISITS || depth > MAX_DEPTH {
            return String::new();
        }
        let indented = |text: String, width| {
            let pad = " ".repeat(width);
            pad.clone() + &text.replace('\n', &format!("\n{pad}"))
        };
        let mut inner = |it: &Symbol| self.of(it, depth + 1);
        let text = match symbol {
            Symbol::Const(value) => printed(value).into_owned(),
            Symbol::Text(parts) => parts.iter().map(|it| inner(&it.1)).collect(),
            Symbol::Choice(parts) | Symbol::List(parts) => {
                let others = parts
                    .iter()
                    .filter(|it| !matches!(it.1, Symbol::Const(_) | Symbol::Opaque));
                others.map(|it| inner(&it.1)).collect()
            }
            Symbol::Filtered(Filter::Indent(width), it) => indented(inner(it), *width),
            Symbol::Filtered(Filter::NewlineAndIndent(width), it) => {
                format!("\n{}", indented(inner(it), *width))
            }
            Symbol::Filtered(Filter::Dump | Filter::Convert | Filter::Change, it) => inner(it),
            Symbol::Dict(index) => {
                let dicts = self.dicts;
                dicts[*index]
                    .merged
                    .iter()
                    .map(|it| self.of(it, depth + 1))
                    .collect()
            }
            Symbol::Key(key) => {
                self.keys.push(key.clone());
                format!("\0{}\0", self.keys.len() - 1)
            }
            _ => "_".into(),
        };
        if text.len() > MAX_BYTES {
            String::new()
        } else {
            text
        }
    }
}
