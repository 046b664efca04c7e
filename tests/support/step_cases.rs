//! Many cases in one walk: each is a `finally` step, so it runs whatever became of the last one.

use super::project::Project;
use super::walked::Walked;

/// How a step must end, and words that its last check must have seen.
pub enum Outcome {
    Passes(&'static str),
    Fails(&'static str),
    Unknown(&'static str),
}

/// A step's name and its other keys, as the inside of a YAML `{…}`.
pub type Case = (String, String);

pub fn walk(provider: &str, preamble: &str, cases: &[Case]) -> Walked {
    let mut scenario = format!("{preamble}\nfinally:\n");
    for (name, keys) in cases {
        scenario += &format!("  - {{name: {name}, {keys}}}\n");
    }
    let project = Project::with_engine();
    let walked = project.run(&mut project.command(provider, &scenario));
    walked.assert_step("Prepare", "passed", "");
    walked
}

#[track_caller]
pub fn assert_outcome(walked: &Walked, step: &str, outcome: &Outcome) {
    let (status, truth, words) = match outcome {
        Outcome::Passes(words) => ("passed", "true", words),
        Outcome::Fails(words) => ("failed", "false", words),
        Outcome::Unknown(words) => ("error", "unknown", words),
    };
    walked.assert_step(step, status, "");
    let Some(check) = walked.events_in(step, "check").pop() else {
        panic!("no check ran: {:?}", walked.events_in(step, "stepEnded"));
    };
    assert!(
        check["truth"] == truth && check["seen"].as_str().unwrap().contains(words),
        "wanted {truth} with {words:?}, got {check}"
    );
}

/// One test for each case, over one shared walk. The preamble ends with the step `Prepare`.
/// Cases in `[…]` run first, and their tests are written by hand.
macro_rules! cases {
    ($provider:expr, $preamble:expr, $([$($first:expr),*],)? $($(#[$attribute:meta])* $name:ident: $keys:expr => $outcome:expr,)*) => {
        use crate::support::step_cases::Outcome::*;

        pub static WALKED: std::sync::LazyLock<crate::support::Walked> = std::sync::LazyLock::new(|| {
            let named = vec![$((stringify!($name).to_owned(), $keys.to_owned())),*];
            crate::support::step_cases::walk($provider, $preamble, &[$($($first,)*)? named].concat())
        });

        $(
            #[test]
            $(#[$attribute])*
            fn $name() {
                crate::support::step_cases::assert_outcome(&WALKED, stringify!($name), &$outcome);
            }
        )*
    };
}

pub(crate) use cases;
