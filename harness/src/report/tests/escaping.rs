//! Text stays text, whatever it holds.

use std::collections::BTreeSet;

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use pulldown_cmark::{Event, Tag};
use serde_json::Value;

use super::record::stored;
use super::{fixture, outputs};
use crate::record::Entry;
use crate::report::document::html;
use crate::report::document::markdown::{inline, parse, prose};
use crate::report::document::outline::{message, text as plain};

const HOSTILE: &str = "a|b \\| `c` \"d' $(e) <evil x=\"1\"></pre> ]]> &amp; [f](g) *h* \x1b[31m\0\
    \u{ffff}\u{202e}\n```\n$ false\r$ false\u{2028}$ false\n[exit 0 at 00:00:00Z]\n# i\n| j |\n````";
/// Their values are not free text, or are Markdown by design.
const KEPT: &str = "at event status truth rule severity provider change via phase outcome work \
    verb section about note";

/// The fixture with `suffix` after every piece of free text.
fn tainted(entries: &[Entry], suffix: &str) -> Vec<Entry> {
    fn taint(value: &mut Value, suffix: &str) {
        match value {
            Value::String(text) => text.push_str(suffix),
            Value::Array(items) => items.iter_mut().for_each(|item| taint(item, suffix)),
            Value::Object(fields) => {
                let free = |key: &str| !KEPT.split(' ').any(|kept| kept == key);
                for (mut key, mut value) in std::mem::take(fields) {
                    if free(&key) {
                        taint(&mut value, suffix);
                    }
                    if key.contains("example.org") {
                        key.push_str(suffix);
                    }
                    fields.insert(key, value);
                }
            }
            _ => {}
        }
    }
    let entry = |line| {
        let mut value = serde_json::from_str(line).unwrap();
        taint(&mut value, suffix);
        serde_json::from_value(value).unwrap()
    };
    stored(entries).lines().map(entry).collect()
}

/// The elements of a page, without the fences and code spans that more lines or a `|` add or drop.
fn skeleton(markdown: &str) -> Vec<String> {
    let element = |event| match event {
        Event::Start(Tag::CodeBlock(_)) => None,
        Event::Start(tag) => Some(format!("{:?}", tag.to_end())),
        Event::Html(html) | Event::InlineHtml(html) => Some(html.to_string()),
        _ => None,
    };
    parse(markdown).filter_map(element).collect()
}

fn tags(html: &str) -> BTreeSet<&str> {
    let tags = html.split('<').skip(1);
    tags.filter_map(|tag| tag.split([' ', '>']).next())
        .collect()
}

#[test]
fn no_text_changes_the_shape_of_an_output() {
    for entries in [fixture::passed(), fixture::failed(), fixture::cut()] {
        let harmless = outputs(&tainted(&entries, " and\nmore"));
        let hostile = outputs(&tainted(&entries, HOSTILE));
        let count = |text: &str, start| text.lines().filter(|l| l.starts_with(start)).count();
        for (harmless, hostile) in harmless.iter().zip(&hostile).take(2) {
            assert_eq!(count(hostile, "$"), count(harmless, "$"));
            assert_eq!(count(hostile, "[exit"), count(harmless, "[exit"));
        }
        let [_, markdown, html, json, junit, index, index_html] = &hostile;
        assert_eq!(skeleton(markdown), skeleton(&harmless[1]));
        assert_eq!(skeleton(index), skeleton(&harmless[5]));
        for (hostile, place) in [(html, 2), (junit, 4), (index_html, 6)] {
            assert_eq!(tags(hostile), tags(&harmless[place]));
            assert!(hostile.contains("&lt;evil x=&quot;1&quot;&gt;"));
        }
        assert!(serde_json::from_str::<Value>(json).is_ok());
        for text in hostile.iter().filter(|text| *text != json) {
            assert!(!text.contains(['\x1b', '\0', '\r', '\u{ffff}', '\u{202e}']));
        }
    }
}

#[test]
fn prose_keeps_its_markdown_but_not_its_html() {
    let text = "**Bold**, `<kept>` and <https://example.org>, <script>x</script>";
    let safe = "**Bold**, `<kept>` and <https://example.org>, &lt;script>x&lt;/script>";
    assert_eq!(prose(text), safe);
    assert_eq!(prose("```\nopen"), "\\`\\`\\` open");

    let text =
        "<img src=x>\n\n![a](https://example.org/a.png) [b](javascript:b) [c](https://example.org)";
    let html = html::prose(text);
    assert!(html.contains("&lt;img src=x&gt;"), "{html}");
    assert!(
        html.contains("<p>a b <a href=\"https://example.org\">c</a></p>"),
        "{html}"
    );
}

#[test]
fn the_html_loads_nothing() {
    let [_, _, report, _, _, _, index] = outputs(&fixture::passed());
    for loader in ["src=", "<link", "<script", "url(", "@import"] {
        assert!(
            !report.contains(loader) && !index.contains(loader),
            "{loader}"
        );
    }
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 1000,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn escaped_text_reads_back_as_it_was(text in r"[-+=>#*_`~|\\\[\]()<&;!$:. a1]{1,12}") {
        for frame in ["@", "- @", "# @", "| h |\n| - |\n| @ |"] {
            let page = frame.replace('@', &inline(&plain(&text)));
            let read: String = parse(&page).filter_map(|event| match event {
                Event::Text(text) => Some(text.to_string()),
                _ => None,
            }).collect();
            prop_assert_eq!(read.trim_start_matches('h'), text.trim(), "{}", page);
        }
    }

    #[test]
    fn a_message_holds_only_text_and_code(text in r"[-*_`|\\\[\]()<>! a]{1,12}") {
        let page = format!("| h |\n| - |\n| {} |", inline(&message(&text)));
        prop_assert_eq!(skeleton(&page), skeleton("| h |\n| - |\n| a |"), "{}", page);
    }

    #[test]
    fn prose_never_holds_html(text in "(<b>|<div>|<!--|`|```|~~~|\n|\n\n|    |> |- |\\\\|a){1,10}") {
        let page = prose(&text) + "\n\n# Next\n";
        let events: Vec<_> = parse(&page).collect();
        prop_assert!(!events.iter().any(|e| matches!(e, Event::Html(_) | Event::InlineHtml(_))));
        prop_assert!(events.contains(&Event::Text("Next".into())));
    }
}
