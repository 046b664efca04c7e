//! The ways in which an object can point at nothing, and how much each matters.

use serde_json::Value;

use crate::finding::rules::prelude::*;
use crate::kube::links::Target;

pub const HOOK: Case = Case::error(
    "an object that a hook deletes or makes anew",
    "Keep what the package's pods use an ordinary object, and give a hook a copy of its own under another name. Helm \
     deletes an object that becomes a hook, and makes a hook anew on each run, which voids the tokens of a ServiceAccount.",
);

pub const NEVER_WORKED: Case = Case::warning(
    "a reference that never pointed at anything",
    "Correct the name or the labels, or render the object only when its target is rendered. If users supply the \
     target, apply it in the walk, as `audit --objects` does.",
);

pub const LEFT_TO_OTHERS: Case = Case::note(
    "a Service in a package that runs no pods, or a binding's account that none of its pods lacks",
    "It seems to be for another package or for users to make. Say so in the install guide.",
);

pub const HARMLESS: Case = Case::note(
    "a ConfigMap or Secret that was made anew with the same data",
    "Only a pod that starts in that moment has to wait. It would not, if this were an ordinary object and no hook.",
);

pub const SIMULATED: Case = Case::note(
    "what a hook or controller might have made, had it run",
    "No container ran here. Walk it with `--provider kind` to know whether the target is made at run time.",
);

pub const WITH_OPTIONS: Case = Case::warning(
    "a reference that an option breaks",
    "Render both ends from one helper, and under the same condition.",
);

pub const TURNED_OFF: Case = Case::note(
    "a Service, a binding or the like that is left of a part that an option turns off",
    "Render it under the same condition as that part.",
);

pub type Found = (Option<&'static Case>, (Id, Dangling));

#[derive(Clone, Debug, PartialEq)]
pub enum Dangling {
    /// With the subject's selector.
    Link(Target, Value),
    /// Under the subject's running pods.
    MadeAnew { id: Id, has_same_data: bool },
    /// The subject itself is missing, though this version has it as a hook.
    LostToHook(String),
}

impl Dangling {
    pub fn points_at(&self, id: &Id) -> bool {
        matches!(self, Self::Link(target, _) if target.id() == Some(id))
    }
}

impl Violation<Operation> for Dangling {
    fn word(all: &[(Id, Self)], operation: &Operation) -> Text {
        let clauses = all.iter().map(|(from, it)| match it {
            Self::Link(to, selector) => format!("{from} {}", to.describe_missing(from, selector)),
            Self::MadeAnew { id, has_same_data } => {
                let how = match id.kind() {
                    "serviceaccount" => "so their tokens are void",
                    _ if *has_same_data => "with the same data",
                    _ => "with other data",
                };
                format!("{id} was deleted and made anew under the running pods of {from}, {how}")
            }
            Self::LostToHook(by) => format!("{from} is missing, though {by} has it as a hook"),
        });
        Text::listing(&format!("After the {},", operation.noun()), clauses)
    }

    fn related(&self) -> Option<&Id> {
        match self {
            Self::Link(to, _) => to.id(),
            Self::MadeAnew { id, .. } => Some(id),
            Self::LostToHook(_) => None,
        }
    }
}
