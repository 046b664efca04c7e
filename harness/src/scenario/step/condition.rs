//! `if`: whether a step is part of this walk.

use std::fmt;
use std::sync::Arc;

use serde_json::Value;

use super::comparison::first_fault;
use crate::expression::{EvaluationError, Expression, Variables};
use crate::scenario::compile::cel;
use crate::scenario::define::*;
use crate::scenario::plan::include::conditions_in;
use crate::scenario::plan::matrix::KUBERNETES;
use crate::scenario::plan::vars::ConditionVars;

/// Stands for the cluster's version while there is no cluster.
const VERSION_PLACEHOLDER: &str = "0.0.0";

#[derive(Clone, Debug)]
pub struct StepCondition {
    expression: Expression,
    vars: Arc<ConditionVars>,
}

impl StepCondition {
    /// `version` is the cluster's. It is the var `kubernetes`, unless the scenario has one.
    pub fn holds(&self, version: &str) -> Result<bool, EvaluationError> {
        self.with_variables(version, |all| self.expression.evaluate_with(all))
    }

    fn with_variables<T>(&self, version: &str, read: impl FnOnce(&Variables) -> T) -> T {
        let values = &self.vars.values;
        let (all, version) = (Value::from(values.clone()), Value::from(version));
        let own = values.iter().map(|(name, value)| (name.as_str(), value));
        // A name with a dash can only be read as `vars["old-chart"]`.
        let implied = [("vars", &all), (KUBERNETES, &version)];
        read(&Vec::from_iter(implied.into_iter().chain(own)))
    }

    /// `None` if that depends on the cluster.
    pub fn known_value(&self) -> Option<bool> {
        if self.expression.names(KUBERNETES) && !self.vars.values.contains_key(KUBERNETES) {
            return None;
        }
        self.holds(VERSION_PLACEHOLDER).ok()
    }

    fn read(node: &Node, context: &Context) -> Result<Self> {
        let (expression, vars) = (cel(node)?, context.vars.clone());
        let condition = Self { expression, vars };
        let vars = &context.vars;
        let comparisons = condition.with_variables(VERSION_PLACEHOLDER, |variables| {
            condition.expression.comparisons(variables)
        });
        if let Some(fault) = first_fault(comparisons, vars) {
            return Err(node.error(format!("in `if`, {fault}")));
        }
        let fault = match condition.holds(VERSION_PLACEHOLDER) {
            Ok(_) => return Ok(condition),
            Err(EvaluationError::NotBoolean) => "is neither".into(),
            Err(error @ EvaluationError::Other(_)) => error.to_string(),
            Err(error) => format!("{error}; the vars are {}", quoted(vars.values.keys())),
        };
        let message = format!("`if` must be true or false, and `{condition}` {fault}");
        Err(node.error(message))
    }
}

impl fmt::Display for StepCondition {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.expression.fmt(f)
    }
}

/// A step's own, after those of the `include`s that led to it.
pub fn conditions() -> Format<Vec<StepCondition>> {
    Format {
        forms: vec![text_form()],
        read: Box::new(|node, context| {
            let read = |it| StepCondition::read(it, context);
            conditions_in(node).iter().map(read).collect()
        }),
        write: Box::new(|all| {
            let enclosed = Vec::from_iter(all.iter().map(|it| format!("({it})")));
            match &all[..] {
                [only] => only.to_string().into(),
                _ => enclosed.join(" && ").into(),
            }
        }),
    }
}
