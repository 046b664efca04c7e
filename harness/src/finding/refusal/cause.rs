//! The kinds of cause that a failed step can have.

use crate::finding::Facts;
use crate::finding::draft::{Draft, Fault};
use crate::model::{HookPhase, Id};

const MAX_QUOTE_BYTES: usize = 320;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cause {
    Immutable,
    Invalid,
    Conflict,
    Ownership,
    TooLarge,
    StoredVersion,
    MissingKind,
    Admission,
    /// A webhook refuses the pods that would serve it.
    OwnWebhook,
    WebhookDown,
    Scheduling,
    /// A new pod waits for an old one, which waits for the new one.
    Deadlock,
    ComesBack,
    /// It would take a running container to pass.
    Simulated,
    Other,
}

pub struct Refusal {
    pub cause: Cause,
    /// Never empty.
    pub faults: Vec<Fault>,
}

impl Refusal {
    pub(super) fn one(cause: Cause, id: Id, clause: String) -> Self {
        let faults = vec![(id, clause)];
        Self { cause, faults }
    }

    pub(super) fn of(cause: Cause, faults: impl IntoIterator<Item = Fault>) -> Option<Self> {
        // An error is both in the output and in kindwalk's account of it.
        let faults = Vec::from_iter(indexmap::IndexSet::<Fault>::from_iter(faults));
        (!faults.is_empty()).then_some(Self { cause, faults })
    }

    pub fn unless_simulated(self, facts: &Facts) -> Self {
        use HookPhase::{PreInstall, PreUpgrade};
        let is_custom = |(id, _): &Fault| id.kind().contains('.');
        let had_hook = facts
            .hooks
            .iter()
            .any(|run| run.runs_pods() && matches!(run.phase, PreInstall | PreUpgrade));
        let needs_containers = match self.cause {
            Cause::WebhookDown => true,
            // Such hooks often apply the CRDs.
            Cause::MissingKind | Cause::Invalid => had_hook && self.faults.iter().all(is_custom),
            _ => false,
        };
        match needs_containers && !facts.capabilities.runs_containers {
            true => Self {
                cause: Cause::Simulated,
                ..self
            },
            false => self,
        }
    }

    pub fn draft(self, opening: &str) -> Draft {
        let faults = self.faults;
        let whole = Draft::listing(opening, faults);
        // One failure is one finding, whatever explains a part of it.
        Draft::new(
            &whole.subjects,
            whole.message.clone(),
            whole.evidence.clone(),
        )
    }
}

/// On one line, and cut between words, since half a secret escapes masking.
pub fn shortened(text: &str) -> String {
    let mut short = String::new();
    for word in text.split_whitespace() {
        if short.len() + word.len() > MAX_QUOTE_BYTES {
            return short + "[...]";
        }
        short += word;
        short += " ";
    }
    short.trim_end_matches([' ', '.']).to_owned()
}
