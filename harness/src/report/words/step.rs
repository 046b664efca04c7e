//! What a step did, and what it saw.

use super::describe_changes;
use super::kinds::named;
use crate::model::{ActionInfo, HookOutcome, HookPhase, Id, Operation, Status, Truth, listed};
use crate::report::text::{capitalized, closed, cut_line, headline, spelled};
use crate::report::walk::{Command, Hook, Item, Step, Walk};

/// `Installed old 1.0.0 through kubectl`.
pub fn did(walk: &Walk, step: &Step) -> String {
    if step.began.is_none() {
        return "Not run".into();
    }
    let Some(action) = &step.info.action else {
        return "Only looked".into();
    };
    let (plain, past) = match action.operation {
        Operation::Hooks if walk.is_simulated() => ("simulate", "Simulated"),
        operation => operation.verbs(),
    };
    // Checks run only after an action that went well.
    let checks_to_blame = step.checks.iter().any(|check| check.truth != Truth::True);
    let done = step.status == Status::Passed || checks_to_blame;
    let object = object(walk, action);
    match (done, action.expects_refusal) {
        (_, true) => format!("Tried to {plain} {object}, expecting a refusal"),
        (false, false) => format!("Tried to {plain} {object}"),
        (true, false) if action.compare_fresh && step.status == Status::Passed => {
            format!("{past} {object}, and compared that with a fresh install")
        }
        (true, false) => format!("{past} {object}"),
    }
}

fn object(walk: &Walk, action: &ActionInfo) -> String {
    let target = action.target.as_deref().unwrap_or("the package");
    match action.operation {
        Operation::Run => return "a script".into(),
        Operation::Apply | Operation::Remove => return target.into(),
        _ => {}
    }
    let package = walk.packages.iter().find(|package| package.key == target);
    let mut text = match package.and_then(|package| package.version.as_ref()) {
        Some(version) => format!("package {target} ({version})"),
        None if action.target.is_some() => format!("package {target}"),
        None => target.into(),
    };
    if action.operation == Operation::Hooks {
        let phase = action.phase.map(|phase| format!("{phase} "));
        return format!("the {}hooks of {text}", phase.unwrap_or_default());
    }
    match package {
        _ if action.scripted => text += " with a script",
        Some(package) => text += &format!(" through {}", package.via),
        None => {}
    }
    if action.without_hooks {
        text += ", without hooks";
    }
    text
}

/// The step's problem, else its changes, and the findings that it raised.
pub fn saw(walk: &Walk, step: &Step) -> String {
    let mut sentences = Vec::new();
    if let Some(problem) = &step.problem {
        sentences.push(cut_line(headline(problem).0));
    } else if let Some(inventory) = &step.inventory {
        let refused = step.info.action.as_ref().is_some_and(|a| a.expects_refusal);
        if refused && step.status == Status::Passed {
            sentences.push("It was refused".into());
        }
        sentences.push(describe_changes(&inventory.changes));
    }
    let raised = step.raised.iter().map(|at| &walk.findings[*at].finding);
    match step.raised.len() {
        0 => {}
        count => sentences.push(format!(
            "See finding{} {}",
            if count == 1 { "" } else { "s" },
            listed(raised.map(|finding| finding.number), 6)
        )),
    }
    let sentences: Vec<_> = sentences.iter().map(|text| closed(text)).collect();
    sentences.join(" ")
}

pub fn truth(truth: Truth) -> &'static str {
    match truth {
        Truth::True => "passed",
        Truth::False => "failed",
        Truth::Unknown => "unknown",
    }
}

pub fn hook(phase: HookPhase, id: &Id, outcome: HookOutcome) -> String {
    let outcome = match outcome {
        HookOutcome::Created => "was created",
        HookOutcome::Completed => "completed",
        HookOutcome::Simulated => "was only marked complete: no container ran",
        HookOutcome::Failed => "failed",
        HookOutcome::Unfinished => "did not finish",
    };
    format!("The {phase} hook {id} {outcome}.")
}

pub fn hook_log(hook: &Id, container: &str, text: &str) -> String {
    let end = if text.trim().is_empty() {
        " nothing."
    } else {
        ":"
    };
    format!("The container “{container}” of {hook} printed{end}")
}

/// A piece of a step's story.
pub enum Passage<'a> {
    Commands(Vec<&'a Command>),
    /// A sentence, and text to show as it is below it, if any.
    Remark(String, &'a str),
}

/// Joins commands that follow each other, and the objects that were made for a hook.
pub fn passages<'a>(walk: &'a Walk, items: &'a [Item]) -> Vec<Passage<'a>> {
    let helper = |item: &'a Item| match item {
        Item::Hook(hook) if hook.outcome == HookOutcome::Created => Some(hook),
        _ => None,
    };
    let mut passages = Vec::new();
    let mut helpers: Vec<&Hook> = Vec::new();
    for item in items {
        if let Some(hook) = helper(item) {
            helpers.push(hook);
            continue;
        }
        match (item, passages.last_mut()) {
            (Item::Command(at), Some(Passage::Commands(run))) => run.push(&walk.commands[*at]),
            (Item::Command(at), _) => passages.push(Passage::Commands(vec![&walk.commands[*at]])),
            (Item::Hook(ran), _) => {
                passages.push(Passage::Remark(hook(ran.phase, &ran.id, ran.outcome), ""));
            }
            (Item::Notice(text), _) => {
                let (first, rest) = headline(text);
                passages.push(Passage::Remark(first.to_owned(), rest));
            }
            (
                Item::HookLog {
                    hook,
                    container,
                    text,
                },
                _,
            ) => passages.push(Passage::Remark(hook_log(hook, container, text), text)),
        }
    }
    let sentence = match helpers[..] {
        [] => return passages,
        [only] => format!("{} was created as a hook.", named(&only.id)),
        _ => format!(
            "{} were created for the hooks: {}.",
            spelled(helpers.len(), "supporting object"),
            listed(helpers.iter().map(|hook| &hook.id), 6)
        ),
    };
    passages.push(Passage::Remark(capitalized(&sentence), ""));
    passages
}
