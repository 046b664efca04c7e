//! Has the rules judge a step.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::findings::Findings;
use super::tracked::Source;
use crate::finding::rule::Resolution;
use crate::finding::rules::runtime::step_refused;
use crate::finding::{Diagnosis, Facts, REFUSALS, RULES, Rule, upgrade_notes};
use crate::manifest::Declared;
use crate::record::{Event, Operation};

impl Findings {
    /// Resolves what the step fixed, and raises what it shows.
    pub fn review(&mut self, facts: &Facts, diagnosis: &Diagnosis) -> Vec<Event> {
        let package = facts.package.map(|step| &step.declared);
        if let Some(package) = package {
            self.record_version(package);
            self.record_simulated_hooks(package, facts);
        }
        self.lacks_audit_log = facts.requests.is_none();
        let mut events = self.recheck(facts);
        let rollback = (facts.package).filter(|it| it.operation == Operation::Rollback);
        let mut source = Source {
            step: self.step.id,
            rolled_back: rollback.and_then(|it| it.previous.clone()),
            situation: self.situations.enter(facts),
            installation: package.map(|package| package.installation.clone()),
            operation: facts.package.map(|step| step.operation),
            version: self.last_version.clone(),
            is_a_failed_delete: facts.is_a_failed_delete(),
            names_release: false,
        };
        // A prerequisite is not under test, so all that matters of it is why it fails.
        let is_prerequisite = package.is_some_and(|it| it.is_prerequisite);
        let rules = (RULES.iter()).filter(|it| !is_prerequisite || it.id == step_refused::RULE.id);
        if let Some((old, new)) = facts.versions().filter(|_| !is_prerequisite)
            && old.declared.package != new.declared.package
            && !new.declared.fails_to_render
        {
            events.push(Event::UpgradeNotes(upgrade_notes::of_manifests(&old, &new)));
        }
        // A failure that is the cluster's says nothing of the package, and nor does what follows from it.
        let is_on_failures = |rule: &Rule| {
            REFUSALS.contains(&rule.id) || rule.follows_from.contains(&step_refused::RULE.id)
        };
        let mut tried = BTreeSet::new();
        for rule in rules.filter(|it| diagnosis.lacks.is_empty() || !is_on_failures(it)) {
            let drafts = rule.judge_step(facts);
            tried.extend(drafts.is_some().then_some(rule.id));
            for draft in drafts.into_iter().flatten() {
                source.names_release =
                    facts.is_on_a_stack && draft.subjects.iter().any(|id| facts.owns(id));
                events.extend(self.raise(rule, draft, &source));
            }
        }
        self.tried.extend(&tried);
        let done = facts.package.filter(|it| it.is_done);
        if let Some((step, situation)) = done.zip(source.situation) {
            self.mending.record(step.declared.clone(), situation, tried);
        }
        events
    }

    /// At the end of the walk.
    pub fn conclude(&mut self) -> Vec<Event> {
        let events = self.mending.conclude(&mut self.raised);
        [events, self.fold_repeated_notes()].concat()
    }

    /// A fault of one version says nothing of the next, so that may raise it again.
    fn record_version(&mut self, package: &Arc<Declared>) {
        let installation = &package.installation;
        self.last_version = Some(package.clone());
        let last = self.versions.insert(installation.clone(), package.clone());
        if last.is_none_or(|last| last.is_same_version(package)) {
            return;
        }
        for tracked in self.raised.iter_mut().filter(|it| !it.rule.spans_versions) {
            let (raised_for, version) = (&tracked.source.installation, &tracked.source.version);
            if raised_for.iter().all(|it| it == installation) {
                tracked.is_superseded = !version.iter().any(|it| it.is_same_version(package));
            }
        }
    }

    fn record_simulated_hooks(&mut self, package: &Arc<Declared>, facts: &Facts) {
        let simulated = &mut self.simulated;
        if facts.completed(Operation::Install).is_some() {
            simulated.retain(|(other, _)| other.installation != package.installation);
        }
        let hooks = facts.simulated_hooks().into_iter();
        simulated.extend(hooks.map(|hook| (package.clone(), hook)));
    }

    /// A trial resolves nothing.
    fn recheck(&mut self, facts: &Facts) -> Vec<Event> {
        let deleted = facts.completed(Operation::Delete);
        let deleted = deleted.map(|package| &package.installation);
        let mut events = Vec::new();
        let all = self.raised.iter_mut().filter(|it| !it.is_of_options());
        for open in all.filter(|it| it.state.is_open() && !facts.is_trial) {
            if open.source.is_a_failed_delete && open.source.installation.as_ref() == deleted {
                // Whatever this delete leaves is raised anew, with the rule's own advice.
                events.push(open.resolve());
            } else if let Resolution::Step { recheck, .. } = open.rule.resolution {
                events.extend(open.update(recheck(facts, &open.draft)));
            }
        }
        events
    }
}
