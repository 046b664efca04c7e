//! What the reports say in particular cases.

use super::record::{Record, change, edited, labels, moved, pod};
use super::{fixture, outputs, walk};
use crate::kube::Change;
use crate::kube::ChangeKind::{Changed, Created, Removed};
use crate::record::{Conclusion, Event, Exit, Status};
use crate::report::{LogWriter, junit, log, markdown, phrases, text};

#[test]
fn changes_make_one_sentence() {
    let crd = |name: &str| moved(&format!("crd/{name}.example.org"), "spec", None, "1");
    let mut upgrade = labels(Created);
    upgrade.extend([change(Created, "crd/c.example.org"), crd("a"), crd("b")]);
    let mut mixed = labels(Removed);
    mixed.extend(["node-label/other", "node-taint/busy"].map(|id| change(Removed, id)));
    let at = |name, generation| Change {
        generation: Some(generation),
        ..crd(name)
    };
    let removed = change(Removed, "crd/d.example.org");
    let generations = [removed, at("a", 2), at("b", 3), at("c", 4)];
    let plurals = [
        "ingress/a/b",
        "ingress/a/c",
        "networkpolicy/a/b",
        "networkpolicy/a/c",
    ];
    let cases = [
        (vec![], "Nothing changed"),
        (
            upgrade,
            "Two CRDs moved to generation 2, and c.example.org was created; 70 node labels were added under feature.example.org/",
        ),
        (
            vec![crd("a")],
            "The CRD a.example.org moved to generation 2",
        ),
        (
            vec![change(Changed, "crd/a.example.org")],
            "The CRD a.example.org changed without a new generation",
        ),
        (
            generations.into(),
            "Three CRDs moved to a new generation, and d.example.org was removed",
        ),
        (
            mixed,
            "71 node labels were removed (70 under feature.example.org/), and the node taint busy was removed",
        ),
        (vec![pod(Created, "abcde")], "One Pod was created"),
        (
            vec![pod(Created, "a"), pod(Created, "b"), pod(Removed, "c")],
            "One Pod was created, and one Pod was replaced",
        ),
        (
            plurals.map(|id| change(Created, id)).into(),
            "Two Ingresses and two NetworkPolicies were created",
        ),
    ];
    for (changes, sentence) in cases {
        assert_eq!(phrases::changes(&changes), sentence);
    }
}

#[test]
fn overlapping_commands_come_out_whole() {
    let mut record = Record::new(fixture::info());
    let (command, line) = (100, "for a in b; do\n$a\ndone".into());
    record.emit(Event::CommandStarted { command, line });
    record.emit(Event::Output {
        command,
        text: "$ one\n".into(),
    });
    record.emit(Event::Notice {
        text: "$ seen meanwhile".into(),
    });
    record.run("true", "quick");
    record.emit(Event::Output {
        command,
        text: "two\n".into(),
    });
    record.emit(Event::CommandEnded {
        command,
        exit: Exit::TimedOut,
    });

    let mut writer = LogWriter::default();
    let pushed: Vec<_> = record.entries.iter().map(|e| writer.push(e)).collect();
    assert_eq!(pushed.concat(), log(&record.entries));
    assert_eq!(
        pushed[1..].concat(),
        "$ true\nquick\n[exit 0 at 06:21:00Z]\n\
         $ for a in b; do\n> $a\n> done\n $ one\ntwo\n[timed out at 06:21:00Z]\n# $ seen meanwhile\n"
    );
}

#[test]
fn nothing_suggests_that_a_container_ran_on_simulated_nodes() {
    let entries = edited(&fixture::passed(), |text| {
        let lines = text
            .split_inclusive('\n')
            .filter(|l| !l.contains("hookLog"));
        let text = lines
            .collect::<String>()
            .replace("\"completed\"", "\"simulated\"");
        text.replace("\"provider\":\"kind\"", "\"provider\":\"local\"")
    });
    let [log, markdown, html, _, junit, index, _] = outputs(&entries);
    for text in [log, markdown, html, junit] {
        assert!(text.contains("no container ran"));
        for claim in [
            "Image that ran",
            "move-crds completed",
            "Ran the pre-upgrade",
        ] {
            assert!(!text.contains(claim), "{claim}");
        }
    }
    assert!(index.contains("simulated nodes"));
}

#[test]
fn a_failure_points_at_its_check_else_at_its_step() {
    let mut entries = fixture::failed();
    assert_eq!(walk(&entries).failure_line(), Some(42));
    entries.retain(|entry| !matches!(entry.event, Event::Check { .. }));
    assert_eq!(walk(&entries).failure_line(), Some(40));
    assert_eq!(walk(&fixture::passed()).failure_line(), None);
}

#[test]
fn a_walk_that_goes_wrong_outside_its_steps_is_no_pass_in_junit() {
    for (status, element) in [(Status::Failed, "<failure "), (Status::Error, "<error ")] {
        let mut entries = fixture::passed();
        entries.last_mut().unwrap().event = Event::WalkEnded(Conclusion {
            status,
            seconds: 1.0,
            problem: Some("The reason.".into()),
        });
        let xml = junit(&[&walk(&entries)]).unwrap();
        assert!(
            xml.contains(&format!("{element}message=\"The reason.\"")),
            "{xml}"
        );
    }
}

#[test]
fn a_skipped_walk_says_why() {
    let entries = Record::new(fixture::info()).end(Status::Skipped, Some("It needs containers."));
    insta::assert_snapshot!("skipped_markdown", markdown(&walk(&entries)));
    let xml = junit(&[&walk(&entries)]).unwrap();
    assert_eq!(
        xml.matches("<skipped message=\"It needs containers.\"")
            .count(),
        4
    );
}

#[test]
fn what_could_not_be_read_is_not_covered() {
    let unreadable = "\"unreadable\":{\"metrics.example.org\":\"503\"}";
    let entries = edited(&fixture::passed(), |t| {
        t.replace("\"unreadable\":{}", unreadable)
    });
    let report = markdown(&walk(&entries));
    assert_eq!(
        report
            .matches("metrics.example.org could not always be read")
            .count(),
        1
    );
}

#[test]
fn long_lines_are_truncated_between_characters() {
    assert_eq!(text::truncated(&"é".repeat(220)), "é".repeat(220));
    assert_eq!(
        text::truncated(&"é".repeat(221)),
        ["é".repeat(110), "é".repeat(110)].join(" [...] ")
    );
}

#[test]
fn no_output_cuts_an_error_before_its_cause() {
    let error = format!("Error: {}the disk is full", "cannot go on: ".repeat(500));
    let problem = format!("`helm install` exited with 1.\n{error}");
    let entries = Record::new(fixture::info()).end(Status::Error, Some(&problem));
    let [log, markdown, html, _, junit, index, index_html] = outputs(&entries);
    for text in [log, markdown, html, junit, index, index_html] {
        assert!(text.contains("the disk is full"), "{text}");
    }
}

#[test]
fn the_report_and_the_index_have_the_same_top() {
    let [_, markdown, _, _, _, index, _] = outputs(&fixture::passed());
    let (top, _) = markdown.split_once("## What was found").unwrap();
    let verdict =
        "widgets 2.0.0, with default values: one warning in upgrade from 1.0.0 and uninstall.";
    for text in [top, &index] {
        let places = [
            verdict,
            "`leftover-node-state`",
            "`hook-misses-crds`",
            "no rollback",
        ]
        .map(|it| text.find(it).unwrap());
        assert!(places.is_sorted(), "{text}");
    }
}
