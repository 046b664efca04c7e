//! Why a step was refused, as facts.

use super::needs;
use super::reason::{Cause, Fault, Reason};
use crate::finding::{Draft, Evidence, Text, Violation, distinct};
use crate::kube::Id;
use crate::record::Operation;

pub struct Refusal {
    pub cause: Cause,
    /// Never empty.
    pub faults: Vec<Fault>,
    /// How many the cluster would need, if only other pods keep a pod from every node.
    pub workers: Option<usize>,
    /// The error, in the tool's own words.
    pub quote: Vec<String>,
}

impl Refusal {
    pub(super) fn new(cause: Cause, faults: Vec<Fault>) -> Self {
        Self {
            cause,
            faults,
            workers: None,
            quote: Vec::new(),
        }
    }

    /// A tool may say the same thing twice.
    pub(super) fn of(cause: Cause, faults: impl IntoIterator<Item = Fault>) -> Option<Self> {
        let faults = distinct(faults);
        (!faults.is_empty()).then(|| Self::new(cause, faults))
    }

    /// One failure is one finding, whatever explains a part of it.
    pub fn draft(self, setback: Setback, is_audit: bool) -> Draft {
        let account = Account {
            setback,
            cause: self.cause,
            workers: self.workers,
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
    cause: Cause,
    workers: Option<usize>,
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
        let is_audit = account.is_audit;
        let is_upgrade = account.setback == Setback::Failed(Operation::Upgrade);
        let need = match (account.cause, &all[0]) {
            (Cause::Simulated, _) => None,
            (Cause::MissingValue, (_, Self::Template(it))) => {
                Some(needs::values(it, is_upgrade, is_audit))
            }
            (Cause::MissingNamespace, (id, _)) => Some(needs::namespace(id.name(), is_audit)),
            (Cause::MissingKind, _) => needs::prerequisites(all, is_audit),
            _ => account.workers.map(|it| needs::workers(it, is_audit)),
        };
        text.message.extend(need.map(|need| format!(" {need}")));
        text.with_evidence(account.quote.0.clone())
    }

    /// These name no object, so one release can repeat another's.
    fn is_of_any_subject(&self) -> bool {
        use Reason::{ConversionDown, Quoted, Template, TooLarge, Undecodable, WebhookDenied};
        matches!(self, Template(_) | TooLarge(_) | Undecodable(_) | Quoted(_))
            || matches!(self, WebhookDenied(_) | ConversionDown(_))
    }

    fn related(&self) -> Option<&Id> {
        match self {
            Self::LockedOut(_, id) | Self::NotReady(id, _) => Some(id),
            _ => None,
        }
    }
}
