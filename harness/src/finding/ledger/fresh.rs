//! What a fresh install on a second cluster adds to a walk's findings.

use std::collections::BTreeSet;

use super::findings::Findings;
use super::mending::undecided;
use super::tracked::{Source, TrackedFinding};
use crate::finding::facts::comparison::Ignored;
use crate::finding::rule::Resolution;
use crate::finding::rules::runtime::cannot_restart;
use crate::finding::{Draft, RULES};
use crate::manifest::Installation;
use crate::record::{Event, Operation, Severity};

impl Findings {
    /// Resolves and raises what the comparison shows. `fresh` are the second cluster's own findings.
    pub fn review_comparison(
        &mut self,
        installation: &Installation,
        fresh: &Self,
        ignored: &Ignored,
        difference: Option<Draft>,
    ) -> Vec<Event> {
        self.simulated.extend(fresh.simulated.iter().cloned());
        let source = Source {
            step: self.step.id,
            installation: Some(installation.clone()),
            operation: Some(Operation::Upgrade),
            version: self.last_version.clone(),
            ..Source::default()
        };
        let differing = difference.as_ref().map_or(&[][..], |draft| &draft.subjects);
        let mut events = Vec::new();
        for rule in RULES {
            let Resolution::Comparison { recheck, .. } = rule.resolution else {
                continue;
            };
            for open in self.raised.iter_mut().filter(|it| it.state.is_open()) {
                if open.rule.id == rule.id && open.source.installation == source.installation {
                    events.extend(open.update(recheck(differing, ignored, &open.draft)));
                }
            }
            self.tried.insert(rule.id);
            if let Some(draft) = difference.clone() {
                events.extend(self.raise(rule, draft, &source));
            }
        }
        events
    }

    /// Raises here why the install on a comparison's cluster failed.
    pub fn adopt_refusals(&mut self, fresh: &Self) -> Vec<Event> {
        self.adopt(fresh, TrackedFinding::is_refusal)
    }

    /// Whether the previous version has a fault that the later one is not known to have.
    pub fn awaits_fresh_install(&self, installation: &Installation) -> bool {
        undecided(&self.raised, installation).any(|it| it.severity() > Severity::Note)
    }

    /// Whether the previous version has a fault that only a second apply after a fresh install could
    /// show to be mended.
    pub fn awaits_reapply(&self, installation: &Installation) -> bool {
        undecided(&self.raised, installation).any(|it| {
            it.severity() > Severity::Note && it.source.operation == Some(Operation::Reapply)
        })
    }

    /// On a comparison's cluster, the later version took the steps that the previous one took here.
    /// That shows which of its faults are mended. Those that are not are raised for the later one.
    pub fn adopt_repeats(&mut self, installation: &Installation, fresh: &Self) -> Vec<Event> {
        self.mending.extend(&fresh.mending);
        let rules = BTreeSet::from_iter(undecided(&self.raised, installation).map(|it| it.rule.id));
        self.adopt(fresh, |it| {
            it.source.installation.as_ref() == Some(installation)
                && (it.is_refusal() || rules.contains(it.rule.id))
        })
    }

    fn adopt(&mut self, fresh: &Self, is_wanted: impl Fn(&TrackedFinding) -> bool) -> Vec<Event> {
        let mut events = Vec::new();
        for theirs in (fresh.raised.iter()).filter(|it| it.state.is_open() && is_wanted(it)) {
            let evidence = "this was the fresh install, on a second cluster".to_owned();
            let draft = theirs.draft.clone().with_evidence([evidence]);
            let mut source = theirs.source.clone();
            source.step = self.step.id;
            events.extend(self.raise(theirs.rule, draft, &source));
        }
        events
    }

    /// Whether an install failed that might as well have worked.
    pub fn has_lost_a_race(&self) -> bool {
        let mut cases = self.raised.iter().filter_map(|it| it.draft.case);
        cases.any(|case| *case == cannot_restart::RACE)
    }
}
