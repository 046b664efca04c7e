//! Every output tells the same of a walk, and claims only what it tried.

use serde_json::Value;

use super::record::{Record, edited};
use super::{fixture, outputs, walk};
use crate::record::{Aspect, Conclusion, Entry, Event, Operation, Status, StepId, Truth};
use crate::report::{junit, markdown};

fn ending(mut entries: Vec<Entry>, status: Status, problem: &str) -> Vec<Entry> {
    entries.last_mut().unwrap().event = Event::WalkEnded(Conclusion {
        status,
        seconds: 1.0,
        problem: Some(problem.into()),
    });
    entries
}

#[test]
fn what_was_not_tested_is_data() {
    let aspects = |entries| Vec::from_iter(walk(entries).not_tested().iter().map(|it| it.what));
    let (passed, failed) = (fixture::passed(), fixture::failed());
    for aspect in [
        Aspect::Install,
        Aspect::Rollback,
        Aspect::Fresh,
        Aspect::Options,
        Aspect::Objects,
    ] {
        assert!(aspects(&passed).contains(&aspect), "{aspect:?}");
    }
    assert!(!aspects(&passed).contains(&Aspect::Uninstall));
    assert!(aspects(&failed).contains(&Aspect::Uninstall));
}

#[test]
fn an_unknown_walk_is_no_pass_in_any_output_unless_skips_are_allowed() {
    let entries = ending(fixture::passed(), Status::Unknown, "Nothing was tested.");
    let [_, markdown, html, json, xml, ..] = outputs(&entries);
    let result: Value = json.parse().unwrap();
    assert_eq!(result["status"], "unknown");
    assert_eq!(
        result["headline"],
        "Unknown on kind. Nothing was tested. The walk found one warning."
    );
    assert!(
        markdown.contains("**Unknown on kind.** Nothing was tested.")
            && html.contains("Unknown on kind.")
    );
    assert!(
        xml.contains("<error message=\"Nothing was tested.\"") && walk(&entries).fails_the_run()
    );

    let allowed = walk(&edited(&entries, |it| {
        it.replace("\"failOn\"", "\"allowSkip\":true,\"failOn\"")
    }));
    let xml = junit(&[&allowed]).unwrap();
    assert!(
        xml.contains("<skipped message=\"Unknown on kind.") && !xml.contains("<error"),
        "{xml}"
    );
    assert!(!allowed.fails_the_run());
}

#[test]
fn a_failure_that_is_allowed_does_not_stand_in_for_the_walks_in_junit() {
    let allowed = edited(&fixture::failed(), |it| {
        it.replace("\"line\":40", "\"line\":40,\"allowFailure\":true")
    });
    let xml = junit(&[&walk(&ending(allowed, Status::Failed, "An open finding."))]).unwrap();
    assert!(
        xml.contains("<failure message=\"An open finding.\""),
        "{xml}"
    );
}

#[test]
fn each_failed_step_has_its_own_reason_and_checks() {
    let mut record = Record::new(fixture::info());
    for (index, expected) in ["a exists", "b exists"].into_iter().enumerate() {
        record.start(index);
        record.check(expected, "it does not", Truth::False);
        let problem = format!("A check failed.\nExpected: {expected}\nSeen:     it does not");
        record.end_step(Status::Failed, Some(&problem));
    }
    let problem = "In the step \"Install the old version\": A check failed.\n\
                   Expected: a exists\nSeen:     it does not";
    let walk = walk(&record.end(Status::Failed, Some(problem)));
    assert_eq!(
        walk.unexplained_problems(),
        [
            "In the step \"Install the old version\": A check failed.\nExpected: a exists\nSeen:     it does not",
            "In the step \"Run the pre-upgrade hook\": A check failed.\nExpected: b exists\nSeen:     it does not",
        ]
    );
    assert!(
        walk.verdict()
            .ends_with("“Run the pre-upgrade hook” did not pass either.")
    );
}

#[test]
fn a_check_that_failed_is_still_told_after_a_signal() {
    let entries = ending(
        fixture::failed(),
        Status::Interrupted,
        "A signal stopped it.",
    );
    let problems = walk(&entries).unexplained_problems();
    let start = "A signal stopped it.\nExpected: 4 CRDs match *.example.org\nSeen:     found 3:";
    assert!(problems[0].starts_with(start), "{problems:?}");
}

#[test]
fn a_mended_finding_is_not_what_came_of_its_step() {
    let mut entries = fixture::passed();
    let mended = Entry::new(entries[0].at, Event::FindingMended { number: 2 });
    entries.insert(entries.len() - 1, mended);
    let report = markdown(&walk(&entries));
    let row = "| It was uninstalled. See `leftover-node-state`. |";
    assert!(report.contains(row), "{report}");
}

#[test]
fn a_step_is_told_as_what_it_turned_out_to_be() {
    let mut entries = fixture::passed();
    for (index, operation) in [(2, Operation::Reapply), (3, Operation::Delete)] {
        let start = entries
            .iter()
            .position(|it| {
                it.event
                    == Event::StepStarted {
                        index: StepId(index),
                    }
            })
            .unwrap();
        let prepared = Event::ActionPrepared {
            operation,
            package: "old".into(),
        };
        entries.insert(start + 1, Entry::new(entries[start].at, prepared));
    }
    let report = markdown(&walk(&entries));
    assert!(
        report.contains("Applied widgets 1.0.0 again through")
            && report.contains("Deleted widgets 1.0.0"),
        "{report}"
    );
    assert!(!report.contains("upgrade from"), "{report}");
}

#[test]
fn a_reinstall_that_fails_is_no_install_of_the_new_version() {
    let mut entries = edited(&fixture::passed(), |it| {
        it.replace("\"line\":50", "\"line\":50,\"allowFailure\":true")
    });
    let last = entries
        .iter()
        .rposition(|it| matches!(it.event, Event::StepEnded(_)))
        .unwrap();
    entries[last].event = Event::StepEnded(Conclusion {
        status: Status::Failed,
        ..Conclusion::default()
    });
    let reinstall = Event::ActionPrepared {
        operation: Operation::Install,
        package: "new".into(),
    };
    entries.insert(last, Entry::new(entries[last].at, reinstall));
    let walk = walk(&entries);
    let verdict = walk.verdict();
    assert!(
        verdict.contains("in upgrade from 1.0.0 and reinstall (failed)."),
        "{verdict}"
    );
    assert!(
        walk.not_tested()
            .iter()
            .any(|it| it.what == Aspect::Install)
    );
}
