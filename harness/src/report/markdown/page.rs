//! Writes Markdown in which text stays text.

use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};

use crate::report::text::{one_line, printable, with_code};

/// Blocks with an empty line between them. Methods take Markdown unless they say otherwise.
#[derive(Default)]
pub struct Page(String);

impl Page {
    pub fn block(&mut self, markdown: &str) {
        if markdown.trim().is_empty() {
            return;
        }
        if !self.0.is_empty() {
            self.0.push('\n');
        }
        self.0.push_str(markdown.trim_end());
        self.0.push('\n');
    }

    /// A paragraph of plain text.
    pub fn text(&mut self, text: &str) {
        self.block(&message(text));
    }

    /// A list of plain texts.
    pub fn list(&mut self, items: &[String]) {
        let item = |text: &String| format!("- {}\n", message(text));
        self.block(&items.iter().map(item).collect::<String>());
    }

    /// Plain text, in a fence that is longer than any run of backticks in it.
    pub fn fence(&mut self, language: &str, text: &str) {
        if text.trim().is_empty() {
            return;
        }
        let longest = text.split(|c| c != '`').map(str::len).max().unwrap_or(0);
        let fence = "`".repeat(longest.max(2) + 1);
        let text = printable(text.trim_end());
        self.block(&format!("{fence}{language}\n{text}\n{fence}"));
    }

    /// Writes nothing when there are no rows.
    pub fn table(&mut self, head: &[&str], rows: impl IntoIterator<Item = Vec<String>>) {
        let line = |cells: Vec<String>| format!("| {} |\n", cells.join(" | "));
        let body: String = rows.into_iter().map(line).collect();
        if !body.is_empty() {
            let rule = " --- |".repeat(head.len());
            self.block(&format!("| {} |\n|{rule}\n{body}", head.join(" | ")));
        }
    }

    pub fn finish(self) -> String {
        self.0
    }
}

/// Plain text as one line of Markdown, safe in a paragraph, a heading, a list or a table.
pub fn escape(text: &str) -> String {
    escape_piece(&one_line(text))
}

/// The same, but what stands between backticks is code.
pub fn message(text: &str) -> String {
    with_code(&one_line(text), escape_piece, code)
}

fn escape_piece(text: &str) -> String {
    let chars: Vec<char> = text.chars().collect();
    let digits = chars.iter().take_while(|c| c.is_ascii_digit()).count();
    let is_word = |at: usize| chars.get(at).is_some_and(|c| c.is_alphanumeric());
    let is_gap = |at: usize| chars.get(at).is_none_or(|c| *c == ' ');
    let mut escaped = String::with_capacity(text.len());
    for (at, c) in chars.iter().enumerate() {
        let special = match c {
            '\\' | '`' | '*' | '[' | ']' | '|' | '~' | '$' | '#' => true,
            '_' => !(at > 0 && is_word(at - 1) && is_word(at + 1)),
            '&' => !is_gap(at + 1),
            '-' | '+' | '=' | '>' => at == 0,
            '.' | ')' => at > 0 && at == digits && is_gap(at + 1),
            _ => false,
        };
        if special {
            escaped.push('\\');
        }
        match c {
            '<' => escaped.push_str("&lt;"),
            _ => escaped.push(*c),
        }
    }
    escaped
}

/// A code span, or escaped text where a span would not be safe in a table.
pub fn code(text: &str) -> String {
    let text = one_line(text);
    if text.is_empty() || text.contains(['`', '|', '<']) {
        return escape(&text);
    }
    format!("`{text}`")
}

/// The scenario's own Markdown, with raw HTML made text and no block left open.
pub fn prose(markdown: &str) -> String {
    let markdown = printable(markdown);
    let mut safe = String::with_capacity(markdown.len());
    let mut done = 0;
    for (event, range) in parse(&markdown).into_offset_iter() {
        let literal = matches!(event, Event::Code(_) | Event::Start(Tag::CodeBlock(_)))
            || matches!(event, Event::Start(Tag::Link { .. }) if is_autolink(&markdown[range.clone()]));
        if literal && range.start >= done {
            safe += &markdown[done..range.start].replace('<', "&lt;");
            safe += &markdown[range.clone()];
            done = range.end;
        }
    }
    safe += &markdown[done..].replace('<', "&lt;");
    if is_contained(&safe) {
        safe
    } else {
        escape(&markdown)
    }
}

pub fn parse(markdown: &str) -> Parser<'_> {
    Parser::new_ext(markdown, Options::ENABLE_TABLES)
}

fn is_autolink(source: &str) -> bool {
    source.starts_with("<http://") || source.starts_with("<https://")
}

/// It holds no HTML, and a heading that follows it is still a heading.
fn is_contained(markdown: &str) -> bool {
    let probe = format!("{markdown}\n\n# end\n");
    let mut last = None;
    for event in parse(&probe) {
        if matches!(event, Event::Html(_) | Event::InlineHtml(_)) {
            return false;
        }
        last = Some(event);
    }
    matches!(last, Some(Event::End(TagEnd::Heading(_))))
}
