//! A page's content, before it is written as Markdown or HTML. The writers escape all text, and
//! leave out whatever is empty.

use std::fmt::Display;

use crate::record::Status;
use crate::report::text::one_line;

/// The format that an outline is built for. HTML can fold text, so it has higher limits.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Format {
    Markdown,
    Html,
}

impl Format {
    pub fn pick<T>(self, markdown: T, html: T) -> T {
        match self {
            Self::Markdown => markdown,
            Self::Html => html,
        }
    }
}

pub enum Block {
    Sequence(Vec<Block>),
    Title(Inline),
    /// An anchor, a heading and the content.
    Section(String, Inline, Box<Block>),
    Paragraph(Inline),
    /// Markdown that the scenario's author wrote.
    Prose(String),
    List(Vec<Block>),
    /// The column headings and the rows.
    Table(Vec<Inline>, Vec<Vec<Inline>>),
    /// A language, as a Markdown fence names it, and the text.
    Code(&'static str, String),
    /// A summary, the content, and whether it starts open. Markdown always shows both.
    Folded(Inline, Box<Block>, bool),
    /// With classes from `style.css`, which Markdown ignores.
    Styled(String, Box<Block>),
}

pub enum Inline {
    Sequence(Vec<Inline>),
    Text(String),
    Code(String),
    Strong(Box<Inline>),
    /// The address must be percent-encoded. Only HTML has anchors, so only it links to one.
    Link(String, Box<Inline>),
    /// With classes from `style.css`, which Markdown ignores.
    Styled(String, Box<Inline>),
    /// The start and the length of a bar, as fractions of its track. Only HTML shows it.
    Bar(f64, f64),
}

/// A [`Block::Sequence`] of blocks, paragraphs and options of them.
macro_rules! blocks {
    ($($block:expr),* $(,)?) => { Block::Sequence(vec![$($block.into()),*]) };
}

/// An [`Inline::Sequence`] of inlines, optional inlines and strings.
macro_rules! spans {
    ($($part:expr),* $(,)?) => { Inline::Sequence(vec![$($part.into()),*]) };
}

pub(crate) use {blocks, spans};

impl Block {
    pub fn section(self, anchor: impl Display, heading: impl Into<Inline>) -> Self {
        Self::Section(anchor.to_string(), heading.into(), Box::new(self))
    }

    pub fn folded(self, summary: impl Into<Inline>, is_open: bool) -> Self {
        Self::Folded(summary.into(), Box::new(self), is_open)
    }

    pub fn styled(self, classes: impl Display) -> Self {
        Self::Styled(classes.to_string(), Box::new(self))
    }
}

pub fn table(head: &[&str], rows: impl IntoIterator<Item = Vec<Inline>>) -> Block {
    Block::Table(head.iter().map(text).collect(), rows.into_iter().collect())
}

pub fn list(messages: &[String]) -> Block {
    Block::List(messages.iter().map(|text| message(text).into()).collect())
}

/// It is trimmed, since leading spaces can start a block in Markdown.
pub fn text(text: impl Display) -> Inline {
    Inline::Text(text.to_string().trim().to_owned())
}

/// Text in which backticks mark code. Unless they pair up, all of it is text.
pub fn message(text: &str) -> Inline {
    let text = one_line(text);
    let is_paired = text.matches('`').count().is_multiple_of(2) && !text.contains("``");
    let pieces = text.split(|c| c == '`' && is_paired);
    let pieces = pieces.zip([Inline::Text, Inline::Code].iter().cycle());
    Inline::Sequence(pieces.map(|(piece, kind)| kind(piece.into())).collect())
}

pub fn code(text: impl Display) -> Inline {
    Inline::Code(text.to_string())
}

pub fn strong(content: impl Into<Inline>) -> Inline {
    Inline::Strong(Box::new(content.into()))
}

pub fn styled(classes: impl Display, content: impl Into<Inline>) -> Inline {
    Inline::Styled(classes.to_string(), Box::new(content.into()))
}

pub fn link(address: String, content: impl Into<Inline>) -> Inline {
    Inline::Link(address, Box::new(content.into()))
}

/// A status or a severity. The word is also the class that colours it.
pub fn badge(word: impl Display, is_bold: bool) -> Inline {
    let badge = styled(format!("badge {word}"), text(word));
    if is_bold { strong(badge) } else { badge }
}

pub fn status(status: Status) -> Inline {
    badge(status, !matches!(status, Status::Passed | Status::Skipped))
}

/// A literal keeps its spaces, so that it can join other inlines.
impl From<&'static str> for Inline {
    fn from(literal: &'static str) -> Self {
        Self::Text(literal.into())
    }
}

impl From<String> for Inline {
    fn from(string: String) -> Self {
        text(string)
    }
}

impl<T: Into<Inline>> From<Option<T>> for Inline {
    fn from(part: Option<T>) -> Self {
        Self::Sequence(part.into_iter().map(T::into).collect())
    }
}

impl From<Inline> for Block {
    fn from(content: Inline) -> Self {
        Self::Paragraph(content)
    }
}

impl<T: Into<Block>> From<Option<T>> for Block {
    fn from(block: Option<T>) -> Self {
        Self::Sequence(block.into_iter().map(T::into).collect())
    }
}
