//! Where an object came from, as evidence shows it.

use std::fmt;

use crate::kube::{Id, Leftover};

#[derive(Clone, Debug)]
pub struct Origin {
    pub id: Id,
    /// `None` if it was there before the walk.
    pub made: Option<Leftover>,
}

impl fmt::Display for Origin {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let Some(Leftover { id, step, manager }) = &self.made else {
            return self.id.fmt(f);
        };
        let by = manager.as_ref().map(|manager| format!(" by {manager}"));
        let by = by.unwrap_or_default();
        write!(f, "{id}, made{by} in the step {step:?}")
    }
}
