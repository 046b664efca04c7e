//! `leftovers`: what is in the cluster now and was not at the baseline.

use super::verdict::{optional, optional_list, unless_unreadable, verdict_of};
use crate::kube::{IdPattern, Inventory, Leftover};
use crate::record::Verdict;
use crate::wording::listed;

pub fn judge(allowed: &[IdPattern], leftovers: &[Leftover], now: &Inventory) -> Verdict {
    let traced = |Leftover { id, step, manager }: &Leftover| {
        let by = optional(" by ", manager.as_ref());
        format!("{id} remains, made{by} in the step {step:?}")
    };
    let is_unwanted = |leftover: &&Leftover| !IdPattern::any_matches(allowed, leftover.id.as_str());
    let unwanted = leftovers.iter().filter(is_unwanted);
    let ids = leftovers.iter().map(|leftover| &leftover.id);
    let verdict = verdict_of(unwanted.map(traced).collect(), || match leftovers {
        [] => "nothing remains".into(),
        _ => format!("there remains only {}", listed(ids, 8)),
    });
    unless_unreadable(verdict, now, |_| true)
}

pub fn expectation(allowed: &[IdPattern]) -> String {
    "nothing is left over".to_owned() + &optional_list(" but ", allowed, 8)
}
