//! `if`: whether a step is part of this walk.

use std::fmt;
use std::sync::Arc;

use serde_json::Value;

use super::comparison::first_fault;
use crate::expression::{EvaluationError, Expression};
use crate::scenario::compile::cel_over_vars;
use crate::scenario::define::*;
use crate::scenario::error::quoted;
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
        self.with_variables(version, |variables| {
            self.expression.evaluate_with(variables)
        })
    }

    fn with_variables<T>(&self, version: &str, read: impl FnOnce(Vec<(&str, &Value)>) -> T) -> T {
        let values = &self.vars.values;
        let (all, version) = (Value::from(values.clone()), Value::from(version));
        let own = values.iter().map(|(name, value)| (name.as_str(), value));
        // A name with a dash can only be read as `vars["old-chart"]`.
        let implied = [("vars", &all), (KUBERNETES, &version)];
        read(implied.into_iter().chain(own).collect())
    }

    /// `None` if that depends on the cluster.
    pub fn known_value(&self) -> Option<bool> {
        let needs_cluster =
            self.expression.names(KUBERNETES) && !self.vars.values.contains_key(KUBERNETES);
        self.holds(VERSION_PLACEHOLDER)
            .ok()
            .filter(|_| !needs_cluster)
    }

    fn read(node: &Node, context: &Context) -> Result<Self> {
        let condition = Self {
            expression: cel_over_vars(node)?,
            vars: context.vars.clone(),
        };
        let comparisons = condition.with_variables(VERSION_PLACEHOLDER, |variables| {
            condition.expression.comparisons(variables)
        });
        if let Some(fault) = first_fault(comparisons, &condition.vars) {
            return Err(node.error(format!("in `if`, {fault}")));
        }
        let Err(error) = condition.holds(VERSION_PLACEHOLDER) else {
            return Ok(condition);
        };
        let mut message = format!("`if` must be true or false, and `{condition}` {error}");
        if let EvaluationError::NotBoolean = error {
            message = format!("`if` must be true or false, and `{condition}` is neither");
        } else if let EvaluationError::Unknown(_) = error {
            message += &format!("; the vars are {}", quoted(context.vars.values.keys()));
        }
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
        read: Box::new(|node, context| match node.origin {
            Some(_) => node
                .as_list()
                .iter()
                .map(|it| StepCondition::read(it, context))
                .collect(),
            None => Ok(vec![StepCondition::read(node, context)?]),
        }),
        write: Box::new(|all| match &all[..] {
            [only] => only.to_string().into(),
            _ => Vec::from_iter(all.iter().map(|it| format!("({it})")))
                .join(" && ")
                .into(),
        }),
    }
}
