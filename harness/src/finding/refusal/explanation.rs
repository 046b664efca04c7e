//! Why a step was refused, as facts.

use super::cause::Cause;
use super::needs::Need;
use super::reason::{Fault, Reason};
use crate::finding::{Draft, Evidence, Text, Violation, distinct};
use crate::kube::Id;
use crate::record::Operation;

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
        let faults = distinct(faults);
        let first = Self::one(cause, faults.first()?.clone());
        Some(Self { faults, ..first })
    }

    /// One failure is one finding, whatever explains a part of it.
    pub fn draft(self, setback: Setback, is_audit: bool) -> Draft {
        let account = Account {
            setback,
            need: self.need,
            is_audit,
            quote: Evidence(self.quote),
        };
        Draft::within(account, self.faults).indivisible()
    }
}

#[derive(Clone, Debug, PartialEq)]
pub enum Setback {
    Failed(Operation),
    LostRace,
    NotBack,
}

#[derive(Clone, Debug, PartialEq)]
struct Account {
    setback: Setback,
    need: Option<Need>,
    is_audit: bool,
    quote: Evidence<Vec<String>>,
}

impl Violation<Account> for Reason {
    fn word(all: &[(Id, Self)], account: &Account) -> Text {
        let opening = match account.setback {
            Setback::Failed(operation) => &format!("The {} failed:", operation.noun()),
            Setback::LostRace => "The package's pods did not start in an install:",
            Setback::NotBack => "The package's pods were deleted, and did not come back:",
        };
        let mut text = Text::listing(opening, all.iter().map(|(id, it)| it.word(id)));
        if let Some(need) = &account.need {
            text.message += &format!(" {}", need.word(account.is_audit));
        }
        let mut quote = account.quote.0.clone();
        if matches!(&quote[..], [line] if text.message.contains(line)) {
            quote.clear();
        }
        text.with_evidence(quote)
    }
}
