//! Charts that work through Helm, and break by the rules of Argo CD or Flux.

use std::sync::LazyLock;

use serde_json::Value;

use crate::findings::audits::Audits;
use crate::findings::gitops::{BREAKS, through_helm};
use crate::support::LOCAL;

pub static ON_THEIR_ROUTES: LazyLock<Audits> =
    LazyLock::new(|| Audits::of(BREAKS, &[false], LOCAL));

pub static MENDED: LazyLock<Audits> = LazyLock::new(|| Audits::of(BREAKS, &[true], LOCAL));

pub static THROUGH_HELM: LazyLock<Audits> =
    LazyLock::new(|| Audits::of(&through_helm(), &[false], LOCAL));

#[test]
fn each_break_is_named_on_its_route() {
    ON_THEIR_ROUTES.assert_each_gives_its_one_finding(BREAKS);
}

#[test]
fn each_mended_twin_passes_quietly() {
    MENDED.assert_each_twin_passes_quietly(BREAKS);
}

#[test]
fn each_passes_through_helm() {
    THROUGH_HELM.assert_each_passes(&through_helm());
}

#[test]
fn the_advice_fits_the_route() {
    for (case, advice) in [
        ("annotation-limit", "ServerSideApply=true"),
        ("digest-in-label", r#"replace "+" "_""#),
        ("field-dropped", "ignoreDifferences"),
        ("field-overwritten", "RespectIgnoreDifferences=true"),
        ("kept-claim-pruned", "Prune=false"),
    ] {
        let raised = ON_THEIR_ROUTES.walked.events("finding");
        let is_advised = |it: &&Value| {
            it["step"].as_str().unwrap().starts_with(case)
                && it["advice"].as_str().unwrap().contains(advice)
        };
        assert!(raised.iter().any(is_advised), "{case}: {raised:#?}");
    }
}

#[test]
fn a_report_says_that_neither_tool_ran() {
    for words in [
        "Argo CD itself. It did not run",
        "Flux itself. It did not run",
    ] {
        MENDED.walked.assert_report_says(words);
    }
    assert!(!THROUGH_HELM.walked.report().contains("It did not run"));
}
