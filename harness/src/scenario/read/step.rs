//! One step, and how its parts must fit together.

use std::time::Duration;

use super::fields::Fields;
use super::history::History;
use super::{Context, action, check};
use crate::scenario::error::Result;
use crate::scenario::node::Node;
use crate::scenario::{Action, ExpectedExit, Step, Subject, keys};

const DEFAULT_TIMEOUT: Duration = Duration::from_secs(300);

pub fn read(node: &Node, context: &Context, history: &mut History) -> Result<Step> {
    let fields = Fields::new(node, "a step", keys::STEP)?;
    let name = fields.require("name", Node::filled)?;
    let verb = fields.at_most_one("action", action::VERBS)?;
    let action = verb
        .map(|verb| action::read(verb, &fields, context, history))
        .transpose()?;
    if verb != Some("run") {
        fields.refuse("as", "is only for `run`")?;
    }
    if !matches!(action, Some(Action::Run { .. } | Action::Apply(_))) {
        fields.refuse("retry", "is only for `run` and `apply`")?;
    }
    if action.is_none() {
        fields.refuse("exit", "needs an action")?;
        fields.refuse("timeout", "is for an action; a check takes `within`")?;
    }
    let exit = fields.read("exit", exit)?.unwrap_or(ExpectedExit::Code(0));
    if let Some((verb, action)) = verb.zip(action.as_ref()) {
        // A step may be there to show that it is refused.
        let succeeds = exit == ExpectedExit::Code(0);
        if let Some(obstacle) = history.obstacle(action).filter(|_| succeeds) {
            return Err(fields.error_at(verb, obstacle));
        }
        history.record(action, succeeds);
    }
    let expect = fields.or_default("expect", |checks| {
        if checks.is_null() {
            return Ok(Vec::new());
        }
        checks.each(|node| check::read(node, action.is_some(), history))
    })?;
    if action.is_none() && expect.is_empty() {
        return Err(node.error("a step needs an action, or checks under `expect`"));
    }
    let reads_output = expect
        .iter()
        .any(|check| matches!(check.subject, Subject::Output(_)));
    if exit == ExpectedExit::Nonzero && !reads_output {
        let message = "`exit: nonzero` needs an `output` check, or any failure at all would pass";
        return Err(fields.error_at("exit", message));
    }
    Ok(Step {
        name: name.split_whitespace().collect::<Vec<_>>().join(" "),
        note: fields.or_default("note", Node::optional)?,
        action,
        expect,
        timeout: fields
            .read("timeout", Node::positive_duration)?
            .unwrap_or(DEFAULT_TIMEOUT),
        retry: fields.read("retry", Node::positive_duration)?,
        exit,
        line: node.line,
    })
}

fn exit(node: &Node) -> Result<ExpectedExit> {
    if node.written() == Some("nonzero") {
        return Ok(ExpectedExit::Nonzero);
    }
    let code = node.number(0, 255).map(ExpectedExit::Code);
    code.map_err(|_| node.expected("a number from 0 to 255, or `nonzero`"))
}
