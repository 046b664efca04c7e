//! `leftovers`: what is in the cluster now and was not at the baseline.

use super::verdict_of;
use crate::model::{IdPattern, Inventory, Leftover, Verdict, listed};

pub fn judge(allowed: &[IdPattern], leftovers: &[Leftover], now: &Inventory) -> Verdict {
    let traced = |Leftover { id, step, manager }: &Leftover| {
        let manager = manager.as_ref().map(|manager| format!(" by {manager}"));
        format!(
            "{id} remains, made{} in the step {step:?}",
            manager.unwrap_or_default()
        )
    };
    let unwanted = leftovers
        .iter()
        .filter(|leftover| !IdPattern::any_matches(allowed, leftover.id.as_str()));
    let verdict = verdict_of(unwanted.map(traced).collect(), || match leftovers {
        [] => "nothing remains".into(),
        _ => format!(
            "there remains only {}",
            listed(leftovers.iter().map(|leftover| &leftover.id), 8)
        ),
    });
    unless_unreadable(verdict, now, |_| true)
}

/// A true verdict becomes unknown if a kind or group that could hide a mismatch was not read.
pub(super) fn unless_unreadable(
    verdict: Verdict,
    now: &Inventory,
    could_hide: impl Fn(&str) -> bool,
) -> Verdict {
    match now
        .snapshot
        .unreadable()
        .iter()
        .find(|(name, _)| could_hide(name))
    {
        Some((name, why)) if verdict.is_true() => Verdict::unknown(format!(
            "{}, but {name} cannot be read: {why}",
            verdict.seen
        )),
        _ => verdict,
    }
}

pub fn expectation(allowed: &[IdPattern]) -> String {
    match allowed {
        [] => "nothing is left over".into(),
        _ => format!("nothing is left over but {}", listed(allowed, 8)),
    }
}
