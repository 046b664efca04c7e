//! The diff of two walks, and the index over many.

use super::record::{Record, edited};
use super::{fixture, listed, walk, without_style};
use crate::record::{Entry, Status, Truth};
use crate::report::{IndexEntry, Walk, diff, index_html, index_markdown, pairs, regressions};

fn with(entries: &[Entry], replacements: &[(&str, &str)]) -> Walk {
    let replace = |text: String, (from, to): &(&str, &str)| text.replace(from, to);
    walk(&edited(entries, |text| {
        replacements.iter().fold(text, replace)
    }))
}

#[test]
fn times_and_generated_names_are_no_difference() {
    // An object that is named after the node.
    let on_node = (
        "policy.example.org/default",
        "lease/kindwalk-x7k2p-control-plane",
    );
    let noise = [
        on_node,
        ("x7k2p", "m3n4q"),
        ("2026-03-04", "2026-03-05"),
        ("77c4-fghij", "1b2c-klmno"),
        (":21.5", ":30.5"),
    ];
    let (before, after) = (
        with(&fixture::passed(), &[on_node]),
        with(&fixture::passed(), &noise),
    );
    assert_eq!(diff(&before, &after), Vec::<String>::new());
}

#[test]
fn the_diff_shows_verdicts_findings_versions_and_changes() {
    let passed = walk(&fixture::passed());
    let next = with(
        &fixture::passed(),
        &[
            ("1.34.3", "1.35.0"),
            ("5e5e", "6f6f"),
            ("cpu-69", "gpu-0"),
            ("\"generation\":2", "\"generation\":3"),
        ],
    );
    let others = [
        ("next", next),
        ("failed", walk(&fixture::failed())),
        ("cut", walk(&fixture::cut())),
    ];
    for (name, other) in others {
        insta::assert_snapshot!(format!("diff_{name}"), diff(&passed, &other).join("\n"));
    }
}

fn nightly() -> Vec<Walk> {
    let no_cluster = Record::new(fixture::info()).end(Status::Error, Some("No engine answers."));
    vec![
        with(
            &no_cluster,
            &[("03-04", "03-03"), ("\"1.34.3\"", "\"1.34\"")],
        ),
        with(
            &fixture::passed(),
            &[("03-04", "03-03"), ("1.34.3", "1.9.4")],
        ),
        with(&fixture::failed(), &[("1.34.3", "1.9.4")]),
        walk(&fixture::passed()),
        with(
            &fixture::passed(),
            &[
                ("widgets", "gadgets"),
                ("\"warning\"", "\"note\""),
                ("\"provider\":\"kind\"", "\"provider\":\"local\""),
            ],
        ),
    ]
}

#[test]
fn the_index_counts_the_latest_walks_and_puts_failures_first() {
    let walks = nightly();
    let mut entries: Vec<_> = walks.iter().map(listed).collect();
    let pages = (index_markdown(&entries, None), index_html(&entries, None));
    insta::assert_snapshot!("index", pages.0);
    insta::assert_snapshot!("index_html", without_style(&pages.1));
    entries.reverse();
    assert_eq!(
        (index_markdown(&entries, None), index_html(&entries, None)),
        pages
    );
}

#[test]
fn an_empty_index_claims_no_pass() {
    assert!(index_markdown(&[], None).starts_with("# No walks\n"));
    assert!(!index_html(&[], None).contains("walks passed"));
}

#[test]
fn a_folder_cannot_break_its_link() {
    let (walk, folder) = (&walk(&fixture::passed()), "javascript:a b)\"#".into());
    let entries = [IndexEntry { walk, folder }];
    let link = "javascript%3Aa%20b%29%22%23/report";
    assert!(index_markdown(&entries, None).contains(&format!("({link}.md)")));
    assert!(index_html(&entries, None).contains(&format!("\"{link}.html\"")));
}

#[test]
fn only_what_got_worse_is_new() {
    let (passed, failed, cut) = (
        walk(&fixture::passed()),
        walk(&fixture::failed()),
        walk(&fixture::cut()),
    );
    for same in [&passed, &failed] {
        assert_eq!(regressions(Some(same), same), [""; 0]);
    }
    assert!(!regressions(Some(&passed), &failed).is_empty());
    assert_eq!(regressions(Some(&cut), &cut), ["it ended as interrupted"]);

    let wider = with(&fixture::passed(), &[("cpu-69", "gpu-0")]);
    assert_eq!(
        regressions(Some(&passed), &wider).concat(),
        "`leftover-node-state` for node-label/feature.example.org/gpu-0"
    );
    let milder = with(
        &fixture::passed(),
        &[("\"severity\":\"warning\"", "\"severity\":\"note\"")],
    );
    assert_eq!(regressions(Some(&passed), &milder), [""; 0]);
    assert!(!regressions(Some(&milder), &passed).is_empty());
}

#[test]
fn a_later_walk_hides_only_a_repeat_of_itself() {
    let failed = || walk(&fixture::failed());
    let later = |replacements: &[(&str, &str)], change: fn(&mut Walk)| {
        let mut later = with(&fixture::passed(), replacements);
        later.started += chrono::TimeDelta::hours(1);
        change(&mut later);
        later
    };
    let others = [
        later(&[], |it| it.info.title += " with ci/tls-values.yaml"),
        later(&[], |it| it.info.file = Some("other/upgrade.yaml".into())),
        later(&[], |it| it.info.given = vec!["from=1.5.0".into()]),
        later(&[("1.34.3", "1.35.0")], |it| {
            it.info.name = fixture::info().name
        }),
        later(
            &[("\"provider\":\"kind\"", "\"provider\":\"local\"")],
            |_| {},
        ),
    ];
    let last_night = [walk(&fixture::passed())];
    let is_failure_shown = |other: Walk| {
        let tonight = [failed(), other];
        let entries = Vec::from_iter(tonight.iter().map(listed));
        let index = index_markdown(&entries, Some(&last_night));
        let pairs = pairs(&last_night, &tonight);
        let mut statuses = pairs.iter().filter_map(|it| Some(it.after?.end.status));
        [
            statuses.any(|it| it == Status::Failed),
            index.starts_with("# One of two walks passed"),
            !index.contains("No fault is new."),
        ]
    };
    for other in others {
        assert_eq!(is_failure_shown(other), [true; 3]);
    }
    assert_eq!(is_failure_shown(later(&[], |_| {})), [false; 3]);
}

#[test]
fn a_further_check_that_fails_in_the_same_step_is_new() {
    let (known, mut further) = (walk(&fixture::failed()), walk(&fixture::failed()));
    let step = further
        .steps
        .iter_mut()
        .find(|it| it.end.status == Status::Failed);
    let checks = &mut step.unwrap().checks;
    let mut check = checks
        .iter()
        .find(|it| it.truth == Truth::False)
        .unwrap()
        .clone();
    check.expected = "the database answers".into();
    checks.push(check);
    assert_eq!(regressions(Some(&known), &further).len(), 1);
    assert_eq!(regressions(Some(&further), &known), [""; 0]);
}
