//! Writes an outline as Markdown in which text stays text.

use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};

use super::outline::{Block, Inline};
use crate::report::text::{one_line, printable};

pub fn write(page: &Block) -> String {
    block(page, 2, "\n\n") + "\n"
}

/// With its headings at `level`, and `gap` between its parts.
fn block(content: &Block, level: usize, gap: &str) -> String {
    let join = |mut parts: Vec<String>| {
        parts.retain(|part| !part.is_empty());
        parts.join(gap)
    };
    let markdown = match content {
        Block::Sequence(parts) => join(parts.iter().map(|part| block(part, level, gap)).collect()),
        Block::Title(title) => format!("# {}", inline(title)),
        Block::Section(_, heading, content) => match block(content, level + 1, gap) {
            content if content.is_empty() => content,
            content => format!("{} {}{gap}{content}", "#".repeat(level), inline(heading)),
        },
        Block::Paragraph(content) => inline(content),
        Block::Prose(markdown) => prose(markdown),
        Block::List(items) => {
            let item = |item| format!("- {}\n", block(item, level, "\n").replace('\n', "\n  "));
            items.iter().map(item).collect()
        }
        Block::Table(_, rows) if rows.is_empty() => String::new(),
        Block::Table(head, rows) => {
            let rule = format!("|{}\n", " --- |".repeat(head.len()));
            row(head) + &rule + &rows.iter().map(|cells| row(cells)).collect::<String>()
        }
        Block::Code(_, text) if text.trim().is_empty() => String::new(),
        Block::Code(language, text) => {
            // The fence is longer than any run of backticks in the text.
            let longest = text.split(|c| c != '`').map(str::len).max().unwrap_or(0);
            let fence = "`".repeat(longest.max(2) + 1);
            format!("{fence}{language}\n{}\n{fence}", printable(text.trim_end()))
        }
        Block::Folded(summary, rest, _) => join(vec![inline(summary), block(rest, level, gap)]),
        Block::Styled(_, content) => block(content, level, gap),
    };
    markdown.trim_end().to_owned()
}

fn row(cells: &[Inline]) -> String {
    let cells: Vec<_> = cells.iter().map(inline).collect();
    format!("| {} |\n", cells.join(" | "))
}

/// One line, which is safe in a paragraph, a heading, a list or a table.
pub fn inline(content: &Inline) -> String {
    match content {
        Inline::Sequence(parts) => parts.iter().map(inline).collect(),
        Inline::Text(text) => escape(&printable(text).replace(['\n', '\t'], " ")),
        Inline::Code(text) => match one_line(text) {
            // A code span with these would not be safe in a table.
            text if text.is_empty() || text.contains(['`', '|', '<']) => escape(&text),
            text => format!("`{text}`"),
        },
        Inline::Strong(content) => format!("**{}**", inline(content)),
        Inline::Link(address, content) if address.contains('#') => inline(content),
        Inline::Link(address, content) => format!("[{}]({address})", inline(content)),
        Inline::Styled(_, content) => inline(content),
        Inline::Bar(..) => String::new(),
    }
}

/// Escapes only what could be markup, since people also read the source. `<` becomes `&lt;`, because
/// `\<` is safe only in a CommonMark renderer.
fn escape(text: &str) -> String {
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

/// The scenario's own Markdown, with raw HTML escaped and no block left open.
pub fn prose(markdown: &str) -> String {
    let markdown = printable(markdown);
    let mut safe = String::with_capacity(markdown.len());
    let mut done = 0;
    for (event, range) in parse(&markdown).into_offset_iter() {
        let source = &markdown[range.clone()];
        let is_autolink = source.starts_with("<http://") || source.starts_with("<https://");
        let is_literal = matches!(event, Event::Code(_) | Event::Start(Tag::CodeBlock(_)))
            || (is_autolink && matches!(event, Event::Start(Tag::Link { .. })));
        if is_literal && range.start >= done {
            safe += &(markdown[done..range.start].replace('<', "&lt;") + source);
            done = range.end;
        }
    }
    safe += &markdown[done..].replace('<', "&lt;");
    if is_contained(&safe) {
        safe
    } else {
        escape(&one_line(&markdown))
    }
}

pub fn parse(markdown: &str) -> Parser<'_> {
    Parser::new_ext(markdown, Options::ENABLE_TABLES)
}

/// It holds no HTML, and a heading that follows it is still a heading.
fn is_contained(markdown: &str) -> bool {
    let longer = format!("{markdown}\n\n# end\n");
    let ends_in_heading = matches!(parse(&longer).last(), Some(Event::End(TagEnd::Heading(_))));
    ends_in_heading && !parse(&longer).any(|e| matches!(e, Event::Html(_) | Event::InlineHtml(_)))
}
