//! Checks from YAML, for tests.

use std::path::Path;

use crate::scenario::{Check, ClusterCheck, Overrides, Subject, from_text};

pub fn any_check(text: &str) -> Check {
    let scenario = format!("kindwalk: 1\nsteps: [{{name: a, expect: [{text}]}}]");
    let plans = from_text(&scenario, "s", Path::new("."), &Overrides::default()).unwrap();
    plans[0].scenario.steps[0].expect[0].clone()
}

pub fn check(text: &str) -> ClusterCheck {
    match any_check(text).subject {
        Subject::Cluster(check) => check,
        other => panic!("{other:?}"),
    }
}
