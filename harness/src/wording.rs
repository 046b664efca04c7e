//! Counts, lists, quotes and stored words, as sentences show them.

/// Implements `Display` with the text that each type is stored as.
macro_rules! display_as_serialized {
    ($($name:ty),*) => {$(
        impl std::fmt::Display for $name {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                serde::Serialize::serialize(self, f)
            }
        }
    )*};
}
pub(crate) use display_as_serialized;

const MAX_QUOTE_BYTES: usize = 400;

/// `1 CRD`, `2 CRDs`.
pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// `one` or `many`, by the count.
pub fn by_count<'a>(count: usize, one: &'a str, many: &'a str) -> &'a str {
    if count == 1 { one } else { many }
}

/// How many of `count` items to show where there is room for `max`. "And 1 more" would take the
/// room of the item that it hides.
pub fn shown_of(count: usize, max: usize) -> usize {
    if count.saturating_sub(max) > 1 {
        max
    } else {
        count
    }
}

/// Whether a list with room for `max` leaves some of `count` items out.
pub fn is_cut(count: usize, max: usize) -> bool {
    shown_of(count, max) < count
}

/// `a, b and c`; well past `max` items, `a, b and 3 more`.
pub fn listed<T: std::fmt::Display>(items: impl IntoIterator<Item = T>, max: usize) -> String {
    let mut items = items.into_iter();
    let mut shown: Vec<String> = items.by_ref().take(max).map(|i| i.to_string()).collect();
    match (items.next(), items.count()) {
        (last, 0) => shown.extend(last.map(|it| it.to_string())),
        (_, others) => shown.push(format!("{} more", others + 1)),
    }
    match shown.split_last() {
        None => "nothing".into(),
        Some((only, [])) => only.clone(),
        Some((last, rest)) => format!("{} and {last}", rest.join(", ")),
    }
}

/// A list of names, each in backticks.
pub fn in_backticks<T: std::fmt::Display>(
    items: impl IntoIterator<Item = T>,
    max: usize,
) -> String {
    listed(items.into_iter().map(|it| format!("`{it}`")), max)
}

/// Ends `text` with a full stop, unless it ends in punctuation.
pub fn sentence(text: &str) -> String {
    let text = text.trim_end();
    let ended = text.is_empty() || text.ends_with(['.', '!', '?', ':']);
    format!("{text}{}", if ended { "" } else { "." })
}

/// On one line. An error names its cause last, so a long one loses its middle. It is cut between
/// words, since half a secret escapes masking.
pub fn shortened(text: &str) -> String {
    let words = Vec::from_iter(text.split_whitespace());
    let head = fitting(words.iter());
    let tail = words.len() - fitting(words.iter().rev());
    let is_long = head + 1 < tail || words.get(head).is_some_and(|it| it.len() > MAX_QUOTE_BYTES);
    let kept = match is_long {
        true => [&words[..head], &["[...]"], &words[tail..]].concat(),
        false => words,
    };
    kept.join(" ").trim_end_matches('.').to_owned()
}

/// How many of them fit into half a quote.
fn fitting<'a>(words: impl Iterator<Item = &'a &'a str>) -> usize {
    let rooms = words.scan(MAX_QUOTE_BYTES / 2, |room, word| {
        room.checked_sub(word.len() + 1).map(|left| *room = left)
    });
    rooms.count()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_list_never_hides_just_one_item() {
        let lists = [2, 3, 4].map(|count| listed(1..=count, 2));
        assert_eq!(lists, ["1 and 2", "1, 2 and 3", "1, 2 and 2 more"]);
        assert_eq!([1, 3, 4].map(|count| shown_of(count, 2)), [1, 3, 2]);
    }
}
