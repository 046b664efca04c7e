mod comparing;
mod escaping;
mod fixture;
mod options;
mod record;
mod verdicts;
mod wording;

use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;
use crate::record::{Entry, Status};

fn walk(entries: &[Entry]) -> Walk {
    Walk::from_entries(entries).unwrap()
}

fn listed(walk: &Walk) -> IndexEntry<'_> {
    let folder = format!("{}/{}", text::date(walk.started), walk.info.name);
    IndexEntry { walk, folder }
}

fn without_style(html: &str) -> String {
    html.replace(include_str!("../document/style.css"), "")
}

/// Every output of one walk.
fn outputs(entries: &[Entry]) -> [String; 7] {
    let walk = walk(entries);
    [
        log(entries),
        markdown(&walk),
        html(&walk),
        result_json(&walk),
        junit(&[&walk]).unwrap(),
        index_markdown(&[listed(&walk)], None),
        index_html(&[listed(&walk)], None),
    ]
}

#[test]
fn each_output_matches_its_snapshot() {
    let records = [
        ("passed", fixture::passed()),
        ("failed", fixture::failed()),
        ("cut", fixture::cut()),
    ];
    for (name, entries) in records {
        let walk = walk(&entries);
        // The subjects of one finding would fill the snapshot.
        let json = text::excerpt(&result_json(&walk), 100);
        insta::assert_snapshot!(format!("{name}_log"), log(&entries));
        insta::assert_snapshot!(format!("{name}_markdown"), markdown(&walk));
        insta::assert_snapshot!(format!("{name}_html"), without_style(&html(&walk)));
        insta::assert_snapshot!(format!("{name}_json"), json);
        insta::assert_snapshot!(format!("{name}_junit"), junit(&[&walk]).unwrap());
    }
}

#[test]
fn every_anchor_that_a_page_links_to_exists() {
    for entries in [fixture::passed(), fixture::failed(), fixture::cut()] {
        let [_, markdown, html, _, _, index, index_html] = outputs(&entries);
        let links = html.split("href=\"#").skip(1);
        let links: Vec<_> = links.chain(index_html.split(".html#").skip(1)).collect();
        assert!(links.len() > 3);
        for (anchor, _) in links.iter().filter_map(|link| link.split_once('"')) {
            assert!(html.contains(&format!("id=\"{anchor}\"")), "{anchor}");
        }
        assert!(!markdown.contains("](#") && !index.contains(".md#"));
    }
}

#[test]
fn a_stored_record_gives_the_same_bytes() {
    let entries = fixture::passed();
    assert_eq!(
        outputs(&record::edited(&entries, |text| text)),
        outputs(&entries)
    );
}

#[test]
fn there_is_no_walk_without_its_first_entry() {
    assert!(Walk::from_entries(&[]).is_none());
    assert!(Walk::from_entries(&fixture::passed()[1..]).is_none());
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 200,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn a_record_cut_at_any_byte_gives_every_output(at: prop::sample::Index, passed: bool) {
        let whole = if passed { fixture::passed() } else { fixture::failed() };
        let text = record::stored(&whole);
        let first_line = text.find('\n').unwrap();
        let end = first_line + at.index(text.len() - 1 - first_line);
        let entries = crate::record::parse(&text.as_bytes()[..end], "cut".as_ref()).unwrap();

        prop_assert_eq!(walk(&entries).end.status, Status::Interrupted);
        let [log, markdown, html, json, junit, index, index_html] = outputs(&entries);
        let started = entries.iter().filter(|entry| {
            matches!(entry.event, crate::record::Event::CommandStarted { .. })
        });
        let started = started.count();
        for text in [&log, &markdown] {
            prop_assert_eq!(text.lines().filter(|line| line.starts_with('$')).count(), started);
        }
        prop_assert!(markdown.contains("**Interrupted"));
        prop_assert!(html.contains("badge interrupted") && index_html.contains("badge interrupted"));
        prop_assert!(junit.contains("<error ") && index.contains("**interrupted**"));
        let json: serde_json::Value = serde_json::from_str(&json).unwrap();
        prop_assert_eq!(json["steps"].as_array().unwrap().len(), 4);
        prop_assert!(!diff(&walk(&whole), &walk(&entries)).is_empty());
    }
}
