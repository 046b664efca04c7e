//! `finding: RULE`.

use super::absence;
use super::verdict::optional_list;
use crate::kube::{Id, IdPattern, Snapshot};
use crate::record::{Finding, Verdict};
use crate::scenario::FindingCheck;
use crate::wording::listed;

/// `was_tried` says whether any step so far could have raised the rule.
pub fn judge(check: &FindingCheck, open: &[&Finding], was_tried: bool, now: &Snapshot) -> Verdict {
    let of_rule = || open.iter().filter(|finding| finding.rule == check.rule);
    let subjects = || of_rule().flat_map(|finding| &finding.subjects);
    let is_open = subjects().next().is_some();
    let seen = match is_open {
        true => format!("it is open for {}", listed(subjects(), 8)),
        false if was_tried => "it is not open".into(),
        false => return Verdict::new(false, "no step so far could have raised it"),
    };
    let is_named = |pattern: &IdPattern| subjects().any(|id| pattern.matches(id.as_str()));
    let mut unnamed = check.subjects.iter().filter(|pattern| !is_named(pattern));
    if let Some(why) = unnamed.find_map(|pattern| absence::impossible_id(pattern, now)) {
        return Verdict::new(false, format!("{seen}, but {why}"));
    }
    let holds = match (check.absent, &check.subjects[..]) {
        (true, []) => !is_open,
        (true, patterns) => !patterns.iter().any(is_named),
        (false, patterns) => is_open && patterns.iter().all(is_named),
    };
    Verdict::new(holds, seen)
}

/// While the rule is open, a misspelt subject would be all that lets `absent` pass.
pub fn unknown_subject(
    check: &FindingCheck,
    open: &[&Finding],
    ever_seen: &imbl::OrdSet<Id>,
) -> Option<String> {
    let is_unknown = |it: &&IdPattern| !ever_seen.iter().any(|id| it.matches(id.as_str()));
    // What an exploration names is never in the cluster.
    let is_open = (open.iter()).any(|it| it.rule == check.rule && !it.is_of_options());
    (check.absent && is_open).then_some(())?;
    let unknown = check.subjects.iter().find(is_unknown)?;
    Some(format!("nothing like {unknown} has been in the cluster"))
}

pub fn expectation(check: &FindingCheck) -> String {
    let state = if check.absent { "not open" } else { "open" };
    let subjects = optional_list(" for ", &check.subjects, 6);
    format!("the finding {} is {state}{subjects}", check.rule)
}
