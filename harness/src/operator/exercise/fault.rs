//! A fault that has shown twice.

use crate::finding::{Draft, Rule};
use crate::scenario::Trial;

pub struct Fault {
    pub rule: &'static Rule,
    pub draft: Draft,
    /// What shows it. With no trial, one more object does.
    pub trial: Option<Trial>,
    pub fields: Vec<String>,
}
