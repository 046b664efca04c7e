//! The pieces that pages are made of. They take HTML unless they say otherwise.

use std::fmt::Display;

use pulldown_cmark::{Event, Tag, TagEnd};

use crate::report::markdown::page;
use crate::report::text::{printable, with_code};

const STYLE: &str = include_str!("style.css");

/// Plain text, safe between tags and in a quoted attribute.
pub fn escape(text: &str) -> String {
    let mut escaped = String::with_capacity(text.len());
    for c in printable(text).chars() {
        match c {
            '&' => escaped.push_str("&amp;"),
            '<' => escaped.push_str("&lt;"),
            '>' => escaped.push_str("&gt;"),
            '"' => escaped.push_str("&quot;"),
            _ => escaped.push(c),
        }
    }
    escaped
}

/// Plain text for between tags, in which what stands between backticks is code.
pub fn message(text: &str) -> String {
    with_code(text, escape, |code| {
        format!("<code>{}</code>", escape(code))
    })
}

/// `title` is plain text. The policy forbids scripts, and loading anything.
pub fn document(title: &str, body: &str) -> String {
    format!(
        "<!doctype html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n\
         <meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n\
         <meta http-equiv=\"Content-Security-Policy\" \
         content=\"default-src 'none'; style-src 'unsafe-inline'\">\n\
         <title>{}</title>\n<style>\n{STYLE}</style>\n</head>\n<body>\n<main>\n{body}</main>\n\
         </body>\n</html>\n",
        escape(title)
    )
}

pub fn each<T>(things: impl IntoIterator<Item = T>, html: impl FnMut(T) -> String) -> String {
    things.into_iter().map(html).collect()
}

/// Nothing when there is no content.
pub fn section(id: &str, heading: &str, content: &str) -> String {
    if content.is_empty() {
        return String::new();
    }
    format!("<section id=\"{id}\"><h2>{heading}</h2>\n{content}</section>\n")
}

/// A paragraph of plain text.
pub fn paragraph(text: &str) -> String {
    format!("<p>{}</p>\n", message(text))
}

/// A list of plain texts.
pub fn list(items: &[String]) -> String {
    if items.is_empty() {
        return String::new();
    }
    let items = each(items, |item| format!("<li>{}</li>", message(item)));
    format!("<ul>{items}</ul>\n")
}

/// A status or a severity: the word is also the class that colours it.
pub fn badge(word: impl Display) -> String {
    format!("<span class=\"badge {word}\">{word}</span>")
}

pub fn fold(class: &str, summary: &str, content: &str, open: bool) -> String {
    let open = if open { " open" } else { "" };
    format!("<details class=\"{class}\"{open}><summary>{summary}</summary>{content}</details>\n")
}

/// `head` is plain text, and may be empty. Nothing when there are no rows.
pub fn table(class: &str, head: &[&str], rows: impl IntoIterator<Item = Vec<String>>) -> String {
    let rows = each(rows, |cells| {
        format!("<tr>{}</tr>\n", each(cells, |c| format!("<td>{c}</td>")))
    });
    if rows.is_empty() {
        return rows;
    }
    let mut head = each(head, |name| format!("<th>{}</th>", escape(name)));
    if !head.is_empty() {
        head = format!("<thead><tr>{head}</tr></thead>");
    }
    format!(
        "<div class=\"frame\"><table class=\"{class}\">{head}<tbody>\n{rows}</tbody></table></div>\n"
    )
}

/// Plain text as it is.
pub fn verbatim(text: &str) -> String {
    if text.trim().is_empty() {
        return String::new();
    }
    format!("<pre>{}</pre>\n", escape(text.trim_end()))
}

/// Plain text whose lines are coloured by their first character.
pub fn diff(text: &str) -> String {
    let lines = each(text.lines(), |line| {
        let class = match line.bytes().next() {
            Some(b'+') => "added",
            Some(b'-') => "removed",
            Some(b'!' | b'@') => "changed",
            _ => "same",
        };
        format!("<span class=\"{class}\">{}\n</span>", escape(line))
    });
    format!("<pre class=\"diff\">{lines}</pre>\n")
}

/// A bar from `start` over `length`, both as parts of one.
pub fn bar(class: impl Display, start: f64, length: f64) -> String {
    let percent = |part: f64| {
        if part > 0.0 {
            part.min(1.0) * 100.0
        } else {
            0.0
        }
    };
    let left = percent(start).min(99.5);
    let width = percent(length).min(100.0 - left);
    format!(
        "<span class=\"track\"><span class=\"bar {class}\" \
         style=\"margin-left:{left:.1}%;width:{width:.1}%\"></span></span>"
    )
}

/// The scenario's own Markdown. Raw HTML is text, an image is its description, and only links to
/// web pages stay links.
pub fn prose(markdown: Option<&str>) -> String {
    let Some(markdown) = markdown.map(printable) else {
        return String::new();
    };
    let mut links = Vec::new();
    let events = page::parse(&markdown).filter_map(|event| match event {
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
    let mut html = String::from("<div class=\"prose\">");
    pulldown_cmark::html::push_html(&mut html, events);
    html + "</div>\n"
}
