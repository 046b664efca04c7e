//! Why a step was refused, as facts.

use super::cause::Cause;
use super::needs::Need;
use super::reason::Fault;
use crate::finding::draft::Draft;

pub struct Refusal {
    pub cause: Cause,
    /// Never empty.
    pub faults: Vec<Fault>,
    pub need: Option<Need>,
    /// The error, in the tool's own words.
    pub quote: Vec<String>,
}

impl Refusal {
    pub(super) fn one(cause: Cause, fault: Fault) -> Self {
        Self {
            cause,
            faults: vec![fault],
            need: None,
            quote: Vec::new(),
        }
    }

    /// A tool may say the same thing twice.
    pub(super) fn of(cause: Cause, faults: impl IntoIterator<Item = Fault>) -> Option<Self> {
        let mut faults = faults.into_iter();
        let mut refusal = Self::one(cause, faults.next()?);
        for fault in faults {
            if !refusal.faults.contains(&fault) {
                refusal.faults.push(fault);
            }
        }
        Some(refusal)
    }

    pub fn draft(self, opening: &str, is_audit: bool) -> Draft {
        let clauses = self.faults.iter().map(|(id, it)| (id.clone(), it.word(id)));
        let whole = Draft::listing(opening, clauses.collect());
        // One failure is one finding, whatever explains a part of it.
        let need = self.need.map(|need| format!(" {}", need.word(is_audit)));
        let message = whole.message + &need.unwrap_or_default();
        let mut quote = self.quote;
        if matches!(&quote[..], [line] if message.contains(line)) {
            quote.clear();
        }
        Draft::new(&whole.subjects, message, whole.evidence).with_evidence(quote)
    }
}
