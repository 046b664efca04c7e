//! How a copy ends after a crash, where that is not as usual.

use crate::kube::Id;
use crate::kube::custom::Mismatch;

#[derive(Clone)]
pub enum Outcome {
    Differs(Mismatch),
    Unready(String),
}

impl Outcome {
    pub fn is_among(&self, all: &[Self]) -> bool {
        all.iter().any(|other| match (self, other) {
            (Self::Differs(own), Self::Differs(other)) => own.is_at_the_place_of(other),
            (own, other) => matches!((own, other), (Self::Unready(_), Self::Unready(_))),
        })
    }

    pub fn clause(&self, object: &Id) -> (Id, String) {
        match self {
            Self::Differs(it) => (it.child.clone(), it.to_string()),
            Self::Unready(why) => (
                object.clone(),
                format!("{object} does not get ready, since {why}"),
            ),
        }
    }
}
