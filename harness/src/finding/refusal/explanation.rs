//! Why a step was refused, as facts.

use super::aftermath::Left;
use super::needs;
use super::reason::{Cause, Fault, Reason};
use crate::finding::{Draft, Evidence, Text, Violation, distinct};
use crate::kube::{Id, PlannedHook};
use crate::record::Operation;
use crate::wording::listed;

pub struct Refusal {
    pub cause: Cause,
    /// Never empty.
    pub faults: Vec<Fault>,
    /// How many the cluster would need, if only other pods keep a pod from every node.
    pub workers: Option<usize>,
    /// The error, in the tool's own words.
    pub quote: Vec<String>,
    pub left: Option<Left>,
    /// It runs only once the pods are ready.
    pub withheld_hook: Option<PlannedHook>,
}

impl Refusal {
    pub(super) fn new(cause: Cause, faults: Vec<Fault>) -> Self {
        Self {
            cause,
            faults,
            workers: None,
            quote: Vec::new(),
            left: None,
            withheld_hook: None,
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
            left: Evidence(self.left),
            withheld_hook: Evidence(self.withheld_hook),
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
    left: Evidence<Option<Left>>,
    withheld_hook: Evidence<Option<PlannedHook>>,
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
            (Cause::NeedsLookup, _) => Some("It renders once `lookup` sees the cluster.".into()),
            (Cause::MissingNamespace, (id, _)) => Some(needs::namespace(id.name(), is_audit)),
            (Cause::MissingKind, _) => needs::prerequisites(all, is_audit),
            _ => account.workers.map(|it| needs::workers(it, is_audit)),
        };
        text.message.extend(need.map(|need| format!(" {need}")));
        if let Some(PlannedHook { id, phase }) = &account.withheld_hook.0 {
            text.message += &format!(
                " The {phase} hook {id} has not run, since the pods must be ready first. If they wait for it, neither can go on."
            );
        }
        match &account.left.0 {
            Some(Left::Down(ids)) => {
                text.message += &format!(
                    " It leaves {} with no ready pod, so users are down.",
                    listed(ids, 3)
                );
            }
            Some(Left::OnOldPods) => text.message += " The old pods are still ready.",
            None => {}
        }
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
