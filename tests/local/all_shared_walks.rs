//! Starts the walks that several tests share, and checks why each ended as it did.
//!
//! Tests start in the order of their names, so this is the first of `local`. Without it, every test
//! thread would wait for the same walk, and the processors would idle whenever that walk does.

use std::sync::Mutex;
use std::thread;

use self::Ending::*;
use super::findings::{self, cases, gitops, walks};
use super::{checks, packages};
use crate::support::{Walked, assert_contains};

enum Ending {
    Passed,
    /// Open findings fail it, in these words.
    Findings(&'static str),
    /// Its exit code, and the only steps that do not pass. One of them decides it.
    Steps(i32, &'static [&'static str]),
    /// Each step has a test of its own, and the first that does not pass decides it.
    FirstCase,
}

type SharedWalk = (fn() -> &'static Walked, Ending);

/// In the order in which the tests need them.
#[rustfmt::skip]
const WALKS: &[SharedWalk] = &[
    (|| &cases::FAULTY.walked, Findings("--fail-on error does not allow")),
    (|| &cases::MENDED.walked, Passed),
    (|| &checks::redefined::WALKED, FirstCase),
    (|| &checks::inventory::WALKED, FirstCase),
    (|| &checks::time::WALKED, FirstCase),
    (|| &checks::objects::WALKED, FirstCase),
    (|| &walks::FAULTS, Steps(1, &[
        "Fail half way", "Run a hook with no ServiceAccount", "Make what the webhook guards", "Change the selector",
        "Apply the large CRD", "Delete operator", "Look at it", "Delete the namespace",
    ])),
    #[cfg(target_os = "linux")]
    (|| &super::safety::watches::WALKED, Steps(3, &["Restart the server", "secret", "quota", "role", "pdb", "service", "ingress"])),
    (|| &gitops::ON_THEIR_ROUTES.walked, Findings("--fail-on error does not allow")),
    (|| &gitops::MENDED.walked, Passed),
    (|| &gitops::THROUGH_HELM.walked, Passed),
    (|| &walks::DELETES, Passed),
    (|| &walks::FRESH, Passed),
    (|| &walks::STACK, Steps(1, &[
        "A check is broken by the first package of a list", "A list stops at the package that fails", "Delete again",
    ])),
    (|| &walks::UPGRADES, Findings("--fail-on warning does not allow 2 open findings")),
    (|| &findings::simulation::WALKED, Steps(3, &["Upgrade with a powerless hook", "Meet it"])),
    (|| &findings::limits::WALKED, Steps(3, &["Ask for too much"])),
    (|| &packages::steps::WALKED, Steps(1, &[
        "never ready", "not reached", "wrong code", "not refused", "timeout", "signal", "not found", "child's signal",
        "retry in vain",
    ])),
    (|| &packages::kubectl::WALKED, Steps(1, &["no such hook", "failing hook"])),
    (|| &packages::shared::WALKED, Passed),
    #[cfg(target_os = "linux")]
    (super::safety::shared::walked, Passed),
    (|| &checks::false_passes::WALKED, FirstCase),
];

fn assert_ends_so(walked: &Walked, ending: &Ending) {
    let not_passed = walked.steps_not_passed();
    let names = Vec::from_iter(not_passed.iter().map(|(name, _)| name.as_str()));
    let ended = walked.events("walkEnded")[0];
    let problem = ended["problem"].as_str().unwrap_or_default();
    let is_blamed = |step: &str| problem.starts_with(&format!("In the step \"{step}\""));
    let code = match ending {
        Passed => {
            assert_eq!(names, [""; 0], "{}", walked.printed);
            0
        }
        Findings(words) => {
            assert_contains(problem, words);
            1
        }
        Steps(code, steps) => {
            assert_eq!(names, *steps, "{}", walked.printed);
            assert!(steps.iter().any(|step| is_blamed(step)), "{problem}");
            *code
        }
        FirstCase => {
            let (first, status) = &not_passed[0];
            assert!(is_blamed(first), "{first}: {problem}");
            if status == "failed" { 1 } else { 3 }
        }
    };
    assert_eq!(walked.code, Some(code), "{}", walked.printed);
    let teardowns = walked.events("teardown");
    let is_removed = teardowns.iter().all(|it| it["outcome"] == "removed");
    assert!(is_removed && !teardowns.is_empty(), "{teardowns:?}");
}

#[test]
fn each_ends_for_its_own_reason() {
    let queue = Mutex::new(WALKS.iter());
    let next = || queue.lock().unwrap().next();
    let lanes = thread::available_parallelism().unwrap().get() + 1;
    thread::scope(|scope| {
        for _ in 0..lanes {
            scope.spawn(|| {
                while let Some((walk, ending)) = next() {
                    assert_ends_so(walk(), ending);
                }
            });
        }
    });
}
