//! A scenario's text to nodes, with aliases and merges resolved.

use std::collections::{HashMap, HashSet};

use saphyr_parser::{Event, Parser, ScalarStyle, StrInput, Tag};

use super::error::{Error, ErrorKind, Result};
use super::node::{Content, MAX_DEPTH, MAX_SIZE, Node, too_deep, too_large};
use super::text::{decode, pasting_hint};

pub const MAX_SCENARIO_BYTES: usize = 1 << 20;
const SECOND_DOCUMENT: &str = "a second YAML document starts here; a file holds one scenario";

pub fn decode_scenario(bytes: &[u8]) -> Result<String> {
    check_scenario_size(bytes.len())?;
    Ok(decode(bytes)?.into_owned())
}

fn check_scenario_size(bytes: usize) -> Result<()> {
    if bytes <= MAX_SCENARIO_BYTES {
        return Ok(());
    }
    let message =
        "a scenario can be 1 MiB at most; move manifests and values to files of their own";
    Err(Error::new(None, message))
}

/// The one document of `text`. Empty documents around it are ignored.
pub fn parse_tree(text: &str) -> Result<Node> {
    check_scenario_size(text.len())?;
    // The parser would take a NUL for the end of the file, and drop the rest in silence.
    if let Some(at) = text.lines().position(|line| line.contains('\0')) {
        return Err(Error::new(Some(at + 1), "the file holds a NUL character"));
    }
    let text = text.trim_start_matches('\u{feff}');
    let paired = join_surrogates(text);
    let mut builder = Builder {
        parser: Parser::new_from_str(paired.as_deref().unwrap_or(text)),
        anchors: HashMap::new(),
        merged: 0,
    };
    let document = builder.only_document();
    document.map_err(|error| with_advice(error, text))
}

/// JSON writers escape an emoji as two halves, which YAML refuses. Lines stay where they are.
fn join_surrogates(text: &str) -> Option<String> {
    if !text.contains("\\u") || serde_json::from_str::<serde::de::IgnoredAny>(text).is_err() {
        return None;
    }
    let escapes = regex::regex!(r"\\\\|\\u[dD][89abAB]..\\u....");
    let joined = escapes.replace_all(text, |found: &regex::Captures| {
        let pair = serde_json::from_str::<char>(&format!("\"{}\"", &found[0])).ok();
        pair.filter(|&c| c != '\\')
            .map_or_else(|| found[0].to_owned(), String::from)
    });
    Some(joined.into_owned())
}

fn with_advice(mut error: Error, text: &str) -> Error {
    let number = error.line.unwrap_or(0);
    let line = number.checked_sub(1).and_then(|at| text.lines().nth(at));
    let Some(line) = line.filter(|_| error.kind == ErrorKind::Syntax) else {
        return error;
    };
    let unquoted_in_flow = line.match_indices("${{").any(|(at, _)| {
        let before = line[..at].replace("${{", "");
        before.contains(['{', '[', ',']) && before.matches(['"', '\'']).count() % 2 == 0
    });
    let hint = pasting_hint(text, number);
    if unquoted_in_flow {
        error.message = "inside `{…}` or `[…]`, YAML needs `${{ name }}` in quotes".into();
    } else if !hint.is_empty() {
        error.message += hint;
    } else if line.contains("count: >") {
        error.message += "; quote the comparison";
    } else if [" *", "[*"].iter().any(|star| line.contains(star)) {
        error.message += "; quote a pattern that starts with `*`";
    }
    error
}

fn not_yaml(line: Option<usize>, why: &str) -> Error {
    Error::new(line, format!("not valid YAML: {why}")).of_kind(ErrorKind::Syntax)
}

struct Builder<'a> {
    parser: Parser<'a, StrInput<'a>>,
    anchors: HashMap<usize, Node>,
    /// Merges copy entries, unlike aliases, so they are counted over the whole file.
    merged: usize,
}

impl<'a> Builder<'a> {
    fn next(&mut self) -> Result<(Event<'a>, Option<usize>)> {
        match self.parser.next_event() {
            Some(Ok((event, span))) => Ok((event, Some(span.start.line()))),
            Some(Err(error)) if error.info().contains("recursion limit") => {
                Err(too_deep(Some(error.marker().line())))
            }
            Some(Err(error)) => Err(not_yaml(Some(error.marker().line()), error.info())),
            None => Ok((Event::StreamEnd, None)),
        }
    }

    fn only_document(&mut self) -> Result<Node> {
        let mut found = None;
        loop {
            match self.next()? {
                (Event::StreamEnd, _) => return found.ok_or(Error::new(None, "the file is empty")),
                (Event::StreamStart | Event::DocumentStart(_) | Event::DocumentEnd, _) => {}
                (event, line) => {
                    let node = self.node(event, line, 0)?;
                    if !node.is_null() && found.replace(node).is_some() {
                        return Err(Error::new(line, SECOND_DOCUMENT));
                    }
                }
            }
        }
    }

    fn node(&mut self, event: Event<'a>, line: Option<usize>, depth: usize) -> Result<Node> {
        if depth > MAX_DEPTH {
            return Err(too_deep(line));
        }
        let (content, anchor) = match event {
            Event::Alias(anchor) => {
                let node = self.anchors.get(&anchor).cloned();
                return node.ok_or_else(|| Error::new(line, "this alias is inside its own anchor"));
            }
            Event::Scalar(text, style, anchor, tag) => {
                match is_text_tag(tag.as_deref(), line)? || style != ScalarStyle::Plain {
                    true => (Content::Text(text.into()), anchor),
                    false => (Content::Plain(text.into()), anchor),
                }
            }
            Event::SequenceStart(anchor, tag) => {
                is_text_tag(tag.as_deref(), line)?;
                (Content::List(self.children(depth)?.into()), anchor)
            }
            Event::MappingStart(anchor, tag) => {
                is_text_tag(tag.as_deref(), line)?;
                let children = self.children(depth)?;
                (Content::Map(self.entries(&children)?.into()), anchor)
            }
            _ => return Err(not_yaml(line, "it ends too soon")),
        };
        let node = Node::new(content, line)?;
        if anchor != 0 {
            self.anchors.insert(anchor, node.clone());
        }
        Ok(node)
    }

    fn children(&mut self, depth: usize) -> Result<Vec<Node>> {
        let mut children: Vec<Node> = Vec::new();
        loop {
            match self.next()? {
                (Event::SequenceEnd | Event::MappingEnd, _) => return Ok(children),
                (event, line) => children.push(self.node(event, line, depth + 1)?),
            }
        }
    }

    /// A map's own keys win over merged ones, and an earlier merge over a later one.
    fn entries(&mut self, children: &[Node]) -> Result<Vec<(Node, Node)>> {
        let (mut entries, mut merges, mut seen) = (Vec::new(), Vec::new(), HashSet::new());
        for [key, value] in children.as_chunks().0 {
            let Some(name) = key.written() else {
                return Err(not_yaml(key.line, "a key must be text"));
            };
            if matches!(key.content, Content::Plain(_)) && name == "<<" {
                merges.extend(value.as_list());
            } else if !seen.insert(name) {
                return Err(key.error(format!("the key `{name}` appears twice")));
            } else {
                let mut value = value.clone();
                if value.is_null() {
                    // The parser puts an empty value at the next token, which may be lines away.
                    value.line = key.line;
                }
                entries.push((key.clone(), value));
            }
        }
        for merge in merges {
            self.merged += merge.entries()?.len() * 128;
            if self.merged > MAX_SIZE {
                return Err(too_large(merge.line));
            }
            for entry in merge.entries()? {
                if seen.insert(entry.0.written().unwrap_or_default()) {
                    entries.push(entry.clone());
                }
            }
        }
        Ok(entries)
    }
}

/// Other tags are refused: `run: ! cmd` would otherwise lose its `!`, and its meaning.
fn is_text_tag(tag: Option<&Tag>, line: Option<usize>) -> Result<bool> {
    match tag {
        None => Ok(false),
        Some(tag) if tag.is_yaml_core_schema() && tag.suffix == "str" => Ok(true),
        Some(_) => Err(Error::new(
            line,
            "YAML reads a leading `!` as a tag, and only `!!str` is supported; quote the value",
        )),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_only_a_lenient_parser_takes_stays_readable() {
        let tree = parse_tree("{count: >1, contains: \u{1b}x}").unwrap();
        let written = ["count", "contains"].map(|key| tree.get(key).unwrap().written());
        assert_eq!(written, [Some(">1"), Some("\u{1b}x")]);
    }
}
