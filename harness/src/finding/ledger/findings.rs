//! What a walk has found so far.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use super::mending::Mending;
use super::situation::Situations;
use super::tracked::TrackedFinding;
use crate::finding::{RULES, Rule, SimulatedHook};
use crate::kube::Id;
use crate::manifest::{Declared, Installation};
use crate::record::{Finding, FindingState, RuleId, StepRef};

#[derive(Clone, Default)]
pub struct Findings {
    /// The step that is being taken. One on several packages is reviewed once for each.
    pub step: StepRef,
    pub(super) raised: Vec<TrackedFinding>,
    /// The rules that some step could have raised.
    pub(super) tried: BTreeSet<&'static str>,
    /// The hooks that were only simulated since their release was last installed, each with its version.
    pub(super) simulated: Vec<(Arc<Declared>, SimulatedHook)>,
    /// The version that a step last acted on.
    pub(super) versions: BTreeMap<Installation, Arc<Declared>>,
    pub(super) last_version: Option<Arc<Declared>>,
    pub(super) mending: Mending,
    pub(super) situations: Situations,
    pub(super) lacks_audit_log: bool,
    /// For a package that its own values keep from rendering, by its key, the finding that says which.
    pub(super) broken_renders: BTreeMap<String, usize>,
}

impl Findings {
    pub fn unresolved(&self) -> impl Iterator<Item = &FindingState> {
        let states = self.raised.iter().map(|it| &it.state);
        states.filter(|it| !it.is_resolved)
    }

    pub fn open(&self) -> Vec<&Finding> {
        self.unresolved().map(|it| &it.finding).collect()
    }

    /// Each open finding, with the objects whose templates stand in for those of its subjects. Those
    /// of an exploration have their place already.
    pub fn open_with_related(&self) -> impl Iterator<Item = (&Finding, Vec<&Id>)> {
        let open = (self.raised.iter()).filter(|it| !it.state.is_resolved && !it.is_of_options());
        open.map(|it| (&it.state.finding, it.draft.related().collect()))
    }

    pub fn was_tried(&self, rule: &RuleId) -> bool {
        self.tried.contains(rule.as_str())
    }

    /// Whether the last step could not be judged by the rule, for want of the audit log.
    pub fn is_unknown(&self, rule: &RuleId) -> bool {
        let needs_it = |it: &&Rule| it.needs_audit_log && it.id == rule.as_str();
        self.lacks_audit_log && RULES.iter().any(needs_it)
    }
}
