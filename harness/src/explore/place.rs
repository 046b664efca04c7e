//! Finds the line of a template that a fault comes from.

use std::cmp::Reverse;

use super::model::Model;
use super::plan::is_collection;
use super::reader::Condition;
use super::reader::{NEVER, Role};
use super::search::Lead;
use crate::finding::TemplateLine;
use crate::finding::options::Fault;
use crate::kube::links;

/// Helm names the line of a crash. Otherwise it is where the template prints one of the values,
/// or has the words that are wrong, or tests one of the values.
pub(super) fn place_of(lead: &Lead, model: &Model) -> Option<TemplateLine> {
    let (fault, settings) = (&lead.symptom.fault, &lead.configuration.settings);
    let file = lead.symptom.file?;
    let template = &model.charts.templates[file];
    let at = |line| {
        Some(TemplateLine {
            file: template.name.clone(),
            line,
        })
    };
    if let Fault::Crash(error) = fault {
        return at(error.place.as_ref().and_then(|it| it.1).unwrap_or(1));
    }
    let uses = settings
        .iter()
        .flat_map(|(key, setting)| model.reading.uses_of(key).map(move |it| (it, setting)));
    let runs = |guard: &Condition| {
        *guard != NEVER && guard.holds(&lead.configuration, &model.base) != Some(false)
    };
    let uses = Vec::from_iter(uses.filter(|(it, _)| it.site.file == file && runs(&it.site.guard)));
    let printed = uses
        .iter()
        .filter(|(it, setting)| it.role != Role::Tested && !setting.value.is_boolean());
    let printed =
        printed.max_by_key(|(it, setting)| (is_collection(&setting.value), Reverse(it.site.line)));
    // What the switches have turned on, and the template then prints with its default.
    let opened = model.reading.uses.iter().filter(|(key, _)| matches!(fault, Fault::NotYaml { near, .. } if key.get(&model.base).is_some_and(|it| it.to_string() == *near)));
    let mut opened = opened
        .flat_map(|it| it.1)
        .filter(|it| it.site.file == file && it.role == Role::Dumped && runs(&it.site.guard));
    let by_default = opened.next().map(|it| it.site.line);
    let by_value = printed
        .map(|it| it.0.site.line)
        .filter(|_| !matches!(fault, Fault::Dangling { .. } | Fault::Address { .. }));
    let text = model.charts.text(&template.path);
    let by_words = words_of(fault).and_then(|words| {
        // Of several, the first that follows what the values have turned on.
        let from = uses
            .iter()
            .map(|it| it.0.site.line)
            .max()
            .unwrap_or_default();
        let lines = Vec::from_iter(
            (1..)
                .zip(text.lines())
                .filter(|it| it.1.contains(&words))
                .map(|it| it.0),
        );
        lines
            .iter()
            .find(|it| **it >= from)
            .or(lines.last())
            .copied()
    });
    let by_kind = || {
        (1..)
            .zip(text.lines())
            .find(|it| it.1.starts_with("kind:"))
            .map(|it| it.0)
    };
    at(by_value
        .or(by_default)
        .or(by_words)
        .or(uses.last().map(|it| it.0.site.line))
        .or_else(by_kind)
        .unwrap_or(1))
}

/// What the template is likely to have on the line at fault.
fn words_of(fault: &Fault) -> Option<String> {
    let name = |path: &str| {
        Some(format!("{}:", path.rsplit('.').next()?.split('[').next()?)).filter(|it| it.len() > 1)
    };
    match fault {
        Fault::NotYaml { near, .. } => near
            .split_once(':')
            .map(|it| format!("{}:", it.0.trim_start_matches("- "))),
        Fault::DuplicateKey { key, .. } => Some(format!("{key}:")),
        Fault::Junk { field, .. }
        | Fault::Invalid { field, .. }
        | Fault::CannotChange { field, .. } => name(field),
        Fault::Unserved { .. } => name("apiVersion"),
        Fault::Address { host, .. } => Some(
            host.rsplit_once('-')
                .map_or(host.clone(), |it| format!("-{}:", it.1)),
        ),
        Fault::Dangling { target, .. } => match target {
            links::Target::Key(_, name) => Some(name.clone()),
            links::Target::PodPort(_) => name("targetPort"),
            links::Target::ProbePort(_) => name("Probe"),
            links::Target::Pods => name("selector"),
            _ => None,
        },
        _ => None,
    }
}
