//! Writes an outline as one HTML file that loads nothing and runs no script.

use pulldown_cmark::{Event, Tag, TagEnd};

use super::markdown;
use super::outline::{Block, Inline};
use crate::report::text::printable;

const HEAD: &str = r#"<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">"#;

pub fn write(title: &str, page: &Block) -> String {
    let (title, style, page) = (escape(title), include_str!("style.css"), block(page, 2));
    format!("{HEAD}\n<title>{title}</title>\n<style>{style}</style>\n<main>{page}</main>\n")
}

/// With its headings at `level`.
fn block(content: &Block, level: usize) -> String {
    let (tag, attribute, content) = match content {
        Block::Sequence(parts) => return parts.iter().map(|part| block(part, level)).collect(),
        Block::Title(title) => ("h1", None, inline(title)),
        Block::Section(anchor, heading, content) => {
            let heading = format!("<h{level}>{}</h{level}>\n", inline(heading));
            let content = headed(heading, block(content, level + 1));
            ("section", Some(("id", anchor.as_str())), content)
        }
        Block::Paragraph(content) => ("p", None, inline(content)),
        Block::Prose(markdown) => ("div", Some(("class", "prose")), prose(markdown)),
        Block::List(items) => {
            let item = |item| element("li", None, &block(item, level));
            ("ul", None, items.iter().map(item).collect())
        }
        Block::Table(head, rows) => {
            let rows = rows.iter().map(|cells| row("td", cells)).collect();
            ("table", None, headed(row("th", head), rows))
        }
        Block::Code("diff", text) => ("pre", None, text.lines().map(diff_line).collect()),
        Block::Code(_, text) => ("pre", None, escape(text.trim_end())),
        Block::Folded(summary, content, is_open) => match block(content, level) {
            content if content.is_empty() => ("p", None, inline(summary)),
            content => {
                let content = element("summary", None, &inline(summary)) + &content;
                ("details", is_open.then_some(("open", "")), content)
            }
        },
        Block::Styled(classes, rest) => ("div", Some(("class", &**classes)), block(rest, level)),
    };
    match content.as_str() {
        "" => content,
        _ => element(tag, attribute, &content) + "\n",
    }
}

/// A heading is left out if its content is empty.
fn headed(heading: String, content: String) -> String {
    match content.as_str() {
        "" => content,
        _ => heading + &content,
    }
}

fn row(tag: &str, cells: &[Inline]) -> String {
    let cells = cells.iter().map(|cell| element(tag, None, &inline(cell)));
    element("tr", None, &cells.collect::<String>()) + "\n"
}

fn inline(content: &Inline) -> String {
    match content {
        Inline::Sequence(parts) => parts.iter().map(inline).collect(),
        Inline::Text(text) => escape(text),
        Inline::Code(text) => element("code", None, &escape(text)),
        Inline::Strong(content) => element("strong", None, &inline(content)),
        Inline::Link(address, content) => element("a", Some(("href", address)), &inline(content)),
        Inline::Styled(classes, rest) => element("span", Some(("class", classes)), &inline(rest)),
        Inline::Bar(start, length) => {
            let (left, width) = (start * 100.0, length * 100.0);
            let style = format!("margin-left:{left:.1}%;width:{width:.1}%");
            let bar = element("span", Some(("style", &style)), "");
            element("span", Some(("class", "track")), &bar)
        }
    }
}

fn diff_line(line: &str) -> String {
    let class = match line.bytes().next() {
        Some(b'+') => "added",
        Some(b'-') => "removed",
        Some(b'!' | b'@') => "changed",
        _ => "same",
    };
    element("span", Some(("class", class)), &escape(line)) + "\n"
}

/// `content` is HTML.
fn element(tag: &str, attribute: Option<(&str, &str)>, content: &str) -> String {
    let attribute = attribute.map(|(name, value)| format!(" {name}=\"{}\"", escape(value)));
    format!("<{tag}{}>{content}</{tag}>", attribute.unwrap_or_default())
}

fn escape(text: &str) -> String {
    let mut escaped = String::new();
    // Writing to a string cannot fail.
    let _ = pulldown_cmark_escape::escape_html(&mut escaped, &printable(text));
    escaped
}

/// The scenario's own Markdown. Raw HTML becomes text, an image becomes its description, and only
/// links to web pages stay links.
pub fn prose(markdown: &str) -> String {
    let markdown = printable(markdown);
    let mut links = Vec::new();
    let events = markdown::parse(&markdown).filter_map(|event| match event {
        Event::Html(text) | Event::InlineHtml(text) => Some(Event::Text(text)),
        Event::Start(Tag::Image { .. }) | Event::End(TagEnd::Image) => None,
        Event::Start(Tag::Link { ref dest_url, .. }) => {
            let is_web = dest_url.starts_with("https://") || dest_url.starts_with("http://");
            links.push(is_web);
            is_web.then_some(event)
        }
        Event::End(TagEnd::Link) => links.pop()?.then_some(event),
        _ => Some(event),
    });
    let mut html = String::new();
    pulldown_cmark::html::push_html(&mut html, events);
    html
}
