//! What exercising an operator found.

use super::{Draft, Rule};

#[derive(Clone, Default)]
pub struct Exercised {
    /// The rules that its trials could have raised.
    pub rules: Vec<&'static Rule>,
    pub findings: Vec<OperatorFinding>,
}

#[derive(Clone)]
pub struct OperatorFinding {
    pub rule: &'static Rule,
    pub draft: Draft,
    /// The text of a scenario that fails for as long as the fault is there.
    pub scenario: Option<String>,
}
