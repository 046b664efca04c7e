//! `finding: RULE`.

use crate::model::{Finding, IdPattern, Verdict, listed};
use crate::scenario::FindingCheck;

/// The open findings that the check is about.
pub fn matching<'a>(check: &FindingCheck, open: &[&'a Finding]) -> Vec<&'a Finding> {
    let is_about = |finding: &Finding| {
        check.subjects.is_empty()
            || finding
                .subjects
                .iter()
                .any(|id| IdPattern::any_matches(&check.subjects, id.as_str()))
    };
    open.iter()
        .copied()
        .filter(|finding| finding.rule == check.rule && is_about(finding))
        .collect()
}

/// `was_tried` says whether any step so far could have raised the rule.
pub fn judge(check: &FindingCheck, open: &[&Finding], was_tried: bool) -> Verdict {
    let subjects = || {
        open.iter()
            .filter(|finding| finding.rule == check.rule)
            .flat_map(|finding| &finding.subjects)
    };
    let seen = match subjects().next() {
        Some(_) => format!("it is open for {}", listed(subjects(), 8)),
        None if was_tried => "it is not open".into(),
        None => return Verdict::new(false, "no step so far could have raised it"),
    };
    let is_named = |pattern: &IdPattern| subjects().any(|id| pattern.matches(id.as_str()));
    let is_open = !matching(check, open).is_empty();
    Verdict::new(
        if check.absent {
            !is_open
        } else {
            is_open && check.subjects.iter().all(is_named)
        },
        seen,
    )
}

pub fn expectation(check: &FindingCheck) -> String {
    let subjects =
        (!check.subjects.is_empty()).then(|| format!(" for {}", listed(&check.subjects, 6)));
    format!(
        "the finding {} is {}open{}",
        check.rule,
        if check.absent { "not " } else { "" },
        subjects.unwrap_or_default()
    )
}
