//! What a rule's definition holds.

use super::{Case, Draft, Facts, Ignored, SimulatedHook, Version};
use crate::kube::{HookPhase, Id};
use crate::record::{Severity, Via};

/// Takes the place of a rule's own advice. See [`Rule::covers_failed_deletes`].
pub const FAILED_DELETE_ADVICE: &str = "Fix what stopped the delete, and walk it again. Until then, this is what \
                                        users are left with when it fails for them.";

/// Takes the place of a rule's own advice. See [`Rule::preventable_by`].
pub const SIMULATED_HOOK_ADVICE: &str =
    "Change nothing yet. Walk it with `--provider kind`, where the hook runs.";

/// The hooks that can prevent a finding: those of these phases that may use one of the verbs on its subject.
pub struct Prevention {
    pub phases: &'static [HookPhase],
    pub verbs: &'static [&'static str],
}

impl Prevention {
    pub const fn delete_hooks(verbs: &'static [&'static str]) -> Self {
        let phases = &[HookPhase::PreDelete, HookPhase::PostDelete];
        Self { phases, verbs }
    }

    pub fn is_within_reach(&self, hook: &SimulatedHook, subject: &Id) -> bool {
        self.phases.contains(&hook.phase) && hook.may(self.verbs, subject)
    }
}

/// Takes the place of a rule's advice, or of that of some of its cases, for a package on one route.
pub struct RouteAdvice {
    pub via: Via,
    /// `None` stands for the rule's own advice.
    pub cases: &'static [Option<&'static Case>],
    pub advice: &'static str,
}

impl RouteAdvice {
    /// `under Flux, for a fixed namespace`.
    pub fn occasion(&self) -> String {
        let under = format!("under {}", self.via.rules().name);
        match self
            .cases
            .iter()
            .map(|it| Some((*it)?.name))
            .collect::<Option<Vec<_>>>()
        {
            Some(names) => format!("{under}, for {}", names.join(" or ")),
            None => under,
        }
    }
}

/// The findings, docs/reference/rules.md and `kindwalk explain` all come from this.
pub struct Rule {
    pub id: &'static str,
    pub severity: Severity,
    /// When it is raised, with no full stop.
    pub summary: &'static str,
    /// A typical way for a package to get this wrong.
    pub example: &'static str,
    pub advice: &'static str,
    /// Findings of this rule that have another severity or other advice.
    pub cases: &'static [Case],
    pub on_routes: &'static [RouteAdvice],
    /// If such a hook was only simulated, the finding is lowered to a note.
    pub preventable_by: Prevention,
    /// It also reports what a failed delete left. Such a finding says so, and is resolved by the
    /// next delete that runs to its end.
    pub covers_failed_deletes: bool,
    /// A subject is raised once in all, and not once for each version of the package.
    pub spans_versions: bool,
    /// The rules whose findings can be the cause of this one's, for the subjects that they affect.
    pub follows_from: &'static [&'static str],
    pub needs_audit_log: bool,
    pub judge: Judge,
    /// For a rule that has more to say once it sees both versions' manifests.
    pub also_between_versions: Option<fn(&Version, &Version) -> Outcome>,
    pub resolution: Resolution,
}

impl std::fmt::Debug for Rule {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(self.id)
    }
}

impl Rule {
    /// Every rule sets the texts, the severity and `judge`. The rest is optional.
    pub(super) const DEFAULTS: Self = Self {
        id: "",
        severity: Severity::Warning,
        summary: "",
        example: "",
        advice: "",
        cases: &[],
        on_routes: &[],
        preventable_by: Prevention {
            phases: &[],
            verbs: &[],
        },
        covers_failed_deletes: false,
        spans_versions: false,
        follows_from: &[],
        needs_audit_log: false,
        judge: Judge::Step(|_| None),
        also_between_versions: None,
        resolution: Resolution::Never,
    };

    pub fn advice_for(&self, case: Option<&'static Case>, via: Via) -> &'static str {
        let fits = |it: &&RouteAdvice| it.via == via && it.cases.contains(&case);
        let usual = case.map_or(self.advice, |case| case.advice);
        self.on_routes
            .iter()
            .find(fits)
            .map_or(usual, |it| it.advice)
    }

    pub fn judge_step(&self, facts: &Facts) -> Outcome {
        let own = match self.judge {
            Judge::Manifests(judge) => facts.deployed().and_then(|it| judge(&it)),
            Judge::Step(judge) => judge(facts),
            Judge::Versions(_) | Judge::Comparison | Judge::Options | Judge::Exercise => None,
        };
        let between = facts
            .versions()
            .and_then(|(old, new)| self.judge_versions(&old, &new));
        own.into_iter()
            .chain(between)
            .reduce(|a, b| [a, b].concat())
    }

    pub fn judge_versions(&self, old: &Version, new: &Version) -> Outcome {
        match self.judge {
            Judge::Versions(judge) => judge(old, new),
            _ => self.also_between_versions?(old, new),
        }
    }

    /// Ends the sentence "A subject is resolved when".
    pub fn resolved_when(&self) -> Option<&'static str> {
        match self.resolution {
            Resolution::Never => None,
            Resolution::Step { when, .. } | Resolution::Comparison { when, .. } => Some(when),
        }
    }
}

/// What a rule reads. The first two need no walk.
pub enum Judge {
    /// One version's manifests, so any step that deploys the version tests it in full.
    Manifests(fn(&Version) -> Outcome),
    /// The old and the new version's manifests. A walk asks it in each upgrade, also one that fails.
    Versions(fn(&Version, &Version) -> Outcome),
    Step(fn(&Facts) -> Outcome),
    /// An upgraded cluster and a fresh one. The walk calls that rule itself, once it has both.
    Comparison,
    /// Renders of a chart with other values. An exploration drafts these findings itself.
    Options,
    /// An operator's work on copies of a user's object. An exercise drafts these findings itself.
    Exercise,
}

/// What resolves a subject. `recheck` drafts an open finding again, for the subjects still at fault.
pub enum Resolution {
    /// The finding reports something that happened.
    Never,
    /// It is checked again after every step.
    Step {
        when: &'static str,
        recheck: fn(&Facts, &Draft) -> Draft,
    },
    /// Comparisons with a fresh install raise it and resolve it. `recheck` gets what differs now.
    Comparison {
        when: &'static str,
        recheck: fn(&[Id], &Ignored, &Draft) -> Draft,
    },
}

impl Resolution {
    pub const fn deletion(recheck: fn(&Facts, &Draft) -> Draft) -> Self {
        let when = "it is deleted";
        Self::Step { when, recheck }
    }
}

/// `None` if the step could not have raised the rule. A `finding` check needs to know that.
pub type Outcome = Option<Vec<Draft>>;
