//! Raises what exercising an operator found. Only another exercise could show the same, so no step resolves it.

use std::sync::Arc;

use super::findings::Findings;
use super::tracked::Source;
use crate::finding::Exercised;
use crate::manifest::Declared;
use crate::record::{Event, FindingState, Operation};

impl Findings {
    pub fn review_exercise(&mut self, exercised: &Exercised, package: Arc<Declared>) -> Vec<Event> {
        self.tried.extend(exercised.rules.iter().map(|it| it.id));
        let source = Source {
            step: self.step.id,
            installation: Some(package.installation.clone()),
            operation: Some(Operation::Exercise),
            version: Some(package),
            ..Source::default()
        };
        let mut events = Vec::new();
        for found in &exercised.findings {
            let (mut new, _) = self.new_finding(found.rule, found.draft.clone(), source.clone());
            let mut finding = new.state.finding;
            finding.scenario.clone_from(&found.scenario);
            events.push(Event::Finding(finding.clone()));
            new.state = FindingState::new(finding);
            self.raised.push(new);
        }
        events
    }
}
