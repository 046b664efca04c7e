//! The kinds of cause that a failed step can have.

use crate::finding::draft::{Draft, Fault};
use crate::kube::Id;

const MAX_QUOTE_BYTES: usize = 400;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cause {
    /// With what the objects are, if they are all of one sort.
    Immutable(Option<Immutable>),
    Invalid,
    Conflict,
    Ownership,
    TooLarge,
    StoredVersion,
    MissingKind,
    MissingNamespace,
    MissingValue,
    MissingImage,
    /// A Deployment moves to `Recreate` under server-side apply.
    Recreate,
    Admission,
    /// A webhook refuses the pods that would serve it.
    OwnWebhook,
    WebhookDown,
    Scheduling,
    /// A new pod waits for an old one, which waits for the new one.
    Deadlock,
    ComesBack,
    Terminating,
    /// It would take a running container to pass.
    Simulated,
    Other,
}

/// The objects that get past an immutable field in a way of their own.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Immutable {
    /// A Deployment, a DaemonSet or a ReplicaSet, of which only the selector cannot change.
    Selector,
    StatefulSet,
    Job,
    Claim,
}

pub struct Refusal {
    pub cause: Cause,
    /// Never empty.
    pub faults: Vec<Fault>,
    /// A sentence on what the package lacks here, with the flag that supplies it.
    pub need: Option<String>,
    /// The error, in the tool's own words.
    pub quote: Vec<String>,
}

impl Refusal {
    pub(super) fn one(cause: Cause, id: Id, clause: String) -> Self {
        let faults = vec![(id, clause)];
        Self {
            cause,
            faults,
            need: None,
            quote: Vec::new(),
        }
    }

    pub(super) fn of(cause: Cause, faults: impl IntoIterator<Item = Fault>) -> Option<Self> {
        // An error is both in the output and in kindwalk's account of it.
        let faults = Vec::from_iter(indexmap::IndexSet::<Fault>::from_iter(faults));
        (!faults.is_empty()).then_some(Self {
            cause,
            faults,
            need: None,
            quote: Vec::new(),
        })
    }

    pub(super) fn needing(self, need: impl Into<Option<String>>) -> Self {
        let need = need.into();
        Self { need, ..self }
    }

    pub fn draft(self, opening: &str) -> Draft {
        let faults = self.faults;
        let whole = Draft::listing(opening, faults);
        // One failure is one finding, whatever explains a part of it.
        let need = self.need.map(|need| format!(" {need}"));
        let message = whole.message + &need.unwrap_or_default();
        let mut quote = self.quote;
        if matches!(&quote[..], [line] if message.contains(line)) {
            quote.clear();
        }
        Draft::new(&whole.subjects, message, whole.evidence).with_evidence(quote)
    }
}

/// On one line. An error names its cause last, so a long one loses its middle. It is cut between
/// words, since half a secret escapes masking.
pub fn shortened(text: &str) -> String {
    let words = Vec::from_iter(text.split_whitespace());
    let fitting = |words: &mut dyn Iterator<Item = &&str>, mut room: usize| {
        let fits = |word: &&&str| {
            room.checked_sub(word.len() + 1)
                .map(|left| room = left)
                .is_some()
        };
        words.take_while(fits).count()
    };
    let head = fitting(&mut words.iter(), MAX_QUOTE_BYTES / 2);
    let tail = words.len() - fitting(&mut words.iter().rev(), MAX_QUOTE_BYTES / 2);
    let short =
        match head + 1 < tail || words.get(head).is_some_and(|it| it.len() > MAX_QUOTE_BYTES) {
            true => [&words[..head], &["[...]"], &words[tail..]]
                .concat()
                .join(" "),
            false => words.join(" "),
        };
    short.trim_end_matches('.').to_owned()
}
