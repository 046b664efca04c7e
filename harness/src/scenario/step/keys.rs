//! One step, and how its parts must fit together.

use std::time::Duration;

use serde::Serialize;
use serde_json::json;

use super::action::Action;
use super::condition::{StepCondition, conditions};
use crate::record::{Section, StepId, StepRef};
use crate::scenario::check::keys::{Check, checks};
use crate::scenario::check::subject::{CommandCheck, Subject};
use crate::scenario::define::*;
use crate::scenario::values::{positive_duration, shell};

const DEFAULT_TIMEOUT: Duration = Duration::from_secs(300);

define! {
    pub struct Step {
        id: StepId = computed(|_, context| StepId(context.steps.len())),
        /// Among the steps of its file. It parts from `id` once `--debug` has read an edited one.
        position: usize = computed(|_, context| context.steps.len()),
        section: Section = computed(|_, context| context.section),
        /// What the step does, in a few words.
        name: String = key("name", text(one_line)).required(),
        /// Markdown for the step's section of the report.
        note: Option<String> = key("note", text(Node::string).nullable()).or_default(),
        /// A CEL expression over the variables. The step is left out unless it is true.
        conditions: Vec<StepCondition> = key("if", conditions()).or_default(),
        action: Option<Action> = at_most_one("action", Action::variants()).then(check_action),
        /// A bash script that reads your data back after the action. It is tried for 60s, or for a shorter `timeout`. If it passed in an earlier step and fails now, that is `data-lost`.
        verify: Option<CommandCheck> = key("verify", verify()),
        /// The checks to make after the action.
        expect: Vec<Check> = key("expect", checks()).or_default(),
        /// How long the action may take. Default: 5m.
        timeout: Duration = key("timeout", positive_duration()).or(DEFAULT_TIMEOUT),
        /// For how long a failing `run` or `apply` is tried again. One that timed out is not.
        retry: Option<Duration> = key("retry", positive_duration()),
        /// The exit code that the action must have. `nonzero` needs an `output` check too. Default: 0.
        exit: ExpectedExit = key("exit", exit()).or(ExpectedExit::Code(0)),
        /// Names of earlier steps. The step runs only if their actions succeeded or were left out, whatever else failed.
        needs: Vec<StepRef> = key("needs", earlier_step().many()).or_default(),
        /// The name of an earlier step. This one is left out unless that one's action failed after it had changed the cluster.
        undoes: Option<StepRef> = key("undoes", earlier_step()),
        /// Go on if the step fails. It is shown as failed, and its findings still count. Default: false.
        allow_failure: bool = flag("allowFailure", false),
        /// The step resolves no finding, and raises neither `hook-no-effect` nor `kept-on-purpose`. Default: false.
        is_trial: bool = flag("trial", false),
        /// For a step of an included file, the line of the `include`.
        line: Option<usize> = computed(|step, context| {
            context.included.as_ref().map_or(step.node.line, |it| it.included_at)
        }),
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum ExpectedExit {
    Nonzero,
    #[serde(untagged)]
    Code(i32),
}

impl Step {
    pub fn compares_fresh(&self) -> bool {
        matches!(&self.action, Some(Action::Upgrade(it)) if it.compare_fresh.is_some())
    }

    /// Whether it installs as a new user would, and as a comparison does.
    pub fn is_plain_install(&self) -> bool {
        matches!(&self.action, Some(Action::Install(it))
            if it.hooks && it.wait && it.crds.is_none() && it.helm_args.is_empty())
    }

    pub fn explores(&self) -> bool {
        matches!(self.action, Some(Action::Explore(_)))
    }

    pub fn exercises(&self) -> bool {
        matches!(self.action, Some(Action::Exercise(_)))
    }

    pub fn new(name: &str, action: Action) -> Self {
        Self {
            id: StepId::default(),
            position: 0,
            section: Section::Steps,
            name: name.into(),
            note: None,
            conditions: Vec::new(),
            action: Some(action),
            verify: None,
            expect: Vec::new(),
            timeout: DEFAULT_TIMEOUT,
            retry: None,
            exit: ExpectedExit::Code(0),
            needs: Vec::new(),
            undoes: None,
            allow_failure: false,
            is_trial: false,
            line: None,
        }
    }

    pub fn reference(&self) -> StepRef {
        let (id, name) = (self.id, self.name.clone());
        StepRef { id, name }
    }

    pub fn validate(&mut self, fields: &Fields, context: &mut Context) -> Result<()> {
        if let Some(action) = &self.action {
            // A step may be there to show that it is refused.
            let succeeds = self.exit == ExpectedExit::Code(0);
            let known = || self.conditions.iter().map(StepCondition::known_value);
            let is_certain = succeeds && known().all(|value| value == Some(true));
            if is_certain {
                action.check_history(fields, context)?;
            }
            if known().all(|value| value != Some(false)) {
                action.add_to_history(is_certain, context);
            }
            if !succeeds && action.is_done_in_turn() {
                let why = "is for one package; give the one that is refused a step of its own";
                fields.refuse("exit", why)?;
            }
            let ineffective = action.ineffective_key(fields.node, succeeds);
            context.ineffective_keys.extend(ineffective);
        } else if self.expect.is_empty() && self.verify.is_none() {
            return Err(fields.needs("an action, or checks under `expect`".into()));
        }
        let reads_output = |check: &Check| matches!(check.subject, Subject::Output(_));
        if self.exit == ExpectedExit::Nonzero && !self.expect.iter().any(reads_output) {
            let why = "`exit: nonzero` needs an `output` check, or any failure at all would pass";
            return Err(fields.error_at("exit", why));
        }
        context.steps.push(self.reference());
        Ok(())
    }
}

/// It comes before the step's checks are read, since some of those need an action.
fn check_action(action: &mut Option<Action>, step: &Fields, context: &mut Context) -> Result<()> {
    Action::validate(action.as_ref(), step)?;
    context.step_has_action = action.is_some();
    if action.is_none() {
        step.refuse("exit", "needs an action")?;
        step.refuse("timeout", "is for an action; a check takes `within`")?;
    }
    Ok(())
}

fn verify() -> Format<CommandCheck> {
    Format {
        forms: vec![text_form()],
        read: Box::new(|node, context| Ok(CommandCheck::new(&shell(node)?, &context.folder))),
        write: Box::new(|check| check.script.as_str().into()),
    }
}

fn one_line(node: &Node) -> Result<String> {
    let text = node.non_blank()?;
    Ok(text.split_whitespace().collect::<Vec<_>>().join(" "))
}

fn earlier_step() -> Format<StepRef> {
    let read = |node: &Node, context: &mut Context| {
        let (name, earlier) = (one_line(node)?, context.steps.iter());
        let names = Vec::from_iter(earlier.clone().map(|it| it.name.clone()));
        let near = nearest(&name, &names);
        let advice = near.map_or(String::new(), |it| format!("; did you mean `{it}`?"));
        match Vec::from_iter(earlier.filter(|it| it.name == name))[..] {
            [only] => Ok(only.clone()),
            [] => Err(node.error(format!("no earlier step is named `{name}`{advice}"))),
            _ => Err(node.error(format!(
                "several steps are named `{name}`; give each its own name"
            ))),
        }
    };
    Format {
        forms: vec![text_form()],
        read: Box::new(read),
        write: Box::new(|step| step.name.as_str().into()),
    }
}

fn exit() -> Format<ExpectedExit> {
    let mut format = Format::new(number_form(), |node, _| match node.number(0, 255) {
        Ok(code) => Ok(ExpectedExit::Code(code)),
        Err(_) if node.written() == Some("nonzero") => Ok(ExpectedExit::Nonzero),
        Err(_) => Err(node.expected("a number from 0 to 255, or `nonzero`")),
    });
    format.forms.push(json!({"enum": ["nonzero"]}));
    format
}
