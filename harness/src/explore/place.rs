//! Finds the line of a template that a fault comes from.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use regex::{Regex, escape};

use super::model::Model;
use super::reader::{File, NEVER, Role, Use};
use super::search::Lead;
use super::values::is_collection;
use crate::finding::TemplateLine;
use crate::finding::options::Fault;
use crate::kube::Id;
use crate::kube::links::Target;

/// A variable or a volume takes no more, with its conditions.
const REFERENCE_LINES: usize = 10;

/// Helm names the line of a crash. Otherwise it is where the template prints one of the values, or has
/// the words that are wrong, or begins the object, or tests one of the values.
pub fn place_of(lead: &Lead, model: &Model) -> Option<TemplateLine> {
    let (fault, file) = (&lead.symptom.fault, lead.symptom.file?);
    let template = &model.charts.templates[file];
    let text = model.charts.text(&template.path);
    let source = Source {
        lead,
        model,
        file,
        lines: Vec::from_iter((1..).zip(text.lines())),
    };
    if let Some(place) = source.reference() {
        return Some(place);
    }
    let line = match fault {
        Fault::Crash(error) => error.place.as_ref().and_then(|it| it.1),
        Fault::NotYaml { near, .. } => source.printing_a_setting().or_else(|| source.dumping(near)),
        Fault::Invalid { .. } | Fault::Junk { .. } | Fault::DuplicateKey { .. } => {
            source.printing_a_setting()
        }
        _ => None,
    };
    let start = fault.object().and_then(|it| source.start_of(it));
    let line = line.or_else(|| source.with_words(start));
    // The words may be in a helper, which is then included where the setting is used.
    let is_of_a_part = matches!(fault, Fault::Dangling { .. });
    let line = line.or_else(|| source.printing_a_setting().filter(|_| is_of_a_part));
    let line = line.or(start).or_else(|| source.last_test());
    Some(TemplateLine {
        file: template.name.clone(),
        line: line.unwrap_or(1),
    })
}

struct Source<'a> {
    lead: &'a Lead,
    model: &'a Model,
    file: File,
    lines: Vec<(usize, &'a str)>,
}

impl Source<'_> {
    fn runs(&self, used: &Use) -> bool {
        let guard = &used.site.guard;
        used.site.file == self.file
            && *guard != NEVER
            && guard.holds(&self.lead.configuration, &self.model.base) != Some(false)
    }

    /// Where the template or one of its helpers writes a reference, just below the name of what holds it.
    fn reference(&self) -> Option<TemplateLine> {
        let fault @ Fault::Dangling { holder, .. } = &self.lead.symptom.fault else {
            return None;
        };
        let (charts, words) = (&self.model.charts, Regex::new(&words_of(fault)?).ok()?);
        let opening = Regex::new(&format!(r#"name: "?{}"?\s*$"#, escape(holder.as_ref()?))).ok()?;
        let uses = self
            .model
            .reading
            .uses
            .values()
            .flatten()
            .filter(|it| self.runs(it));
        let helpers =
            BTreeSet::from_iter(uses.filter_map(|it| self.model.file_named(&it.place.file)));
        [self.file].into_iter().chain(helpers).find_map(|file| {
            let text = charts.text(&charts.templates[file].path);
            let lines = Vec::from_iter(text.lines());
            let below = |at: usize| {
                (at + 1..lines.len())
                    .take(REFERENCE_LINES)
                    .find(|it| words.is_match(lines[*it]))
            };
            let at = (0..lines.len())
                .filter(|it| opening.is_match(lines[*it]))
                .find_map(below)?;
            Some(TemplateLine {
                file: charts.templates[file].name.clone(),
                line: at + 1,
            })
        })
    }

    /// A list or a map is the likelier to be at fault, and where an entry is printed more than the `range`.
    fn printing_a_setting(&self) -> Option<usize> {
        let settings = self
            .lead
            .configuration
            .settings
            .iter()
            .filter(|it| !it.1.value.is_boolean());
        let uses = settings.flat_map(|(key, it)| {
            self.model
                .reading
                .uses_of(it.left_out.as_ref().unwrap_or(key))
                .map(|used| (is_collection(&it.value), used))
        });
        let printed = uses.filter(|(_, it)| it.role != Role::Tested && self.runs(it));
        printed
            .max_by_key(|(is_collection, it)| {
                let is_range = matches!(it.role, Role::List | Role::Map);
                (*is_collection, !is_range, Reverse(it.site.line))
            })
            .map(|it| it.1.site.line)
    }

    /// Where a key whose default is `printed`, such as `[]`, is dumped.
    fn dumping(&self, printed: &str) -> Option<usize> {
        let value = serde_json::from_str(printed).ok()?;
        let keys = self
            .model
            .reading
            .uses
            .iter()
            .filter(|it| it.0.get(&self.model.base) == Some(&value));
        let dump = keys
            .flat_map(|it| it.1)
            .find(|it| it.role == Role::Dumped && self.runs(it));
        dump.map(|it| it.site.line)
    }

    fn last_test(&self) -> Option<usize> {
        let uses = self
            .lead
            .configuration
            .settings
            .keys()
            .flat_map(|it| self.model.reading.uses_of(it));
        uses.filter(|it| self.runs(it)).map(|it| it.site.line).max()
    }

    fn start_of(&self, object: &Id) -> Option<usize> {
        let kind = object.kind().split('.').next().unwrap_or_default();
        let is_its_kind = |line: &str| {
            line.strip_prefix("kind:")
                .is_some_and(|it| it.trim().trim_matches('"').eq_ignore_ascii_case(kind))
        };
        let mut starts = Vec::from_iter(
            self.lines
                .iter()
                .filter(|it| is_its_kind(it.1))
                .map(|it| it.0),
        );
        // Of several, one that has the end of its name.
        let end = &object.name()[object.name().rfind('-').unwrap_or_default()..];
        let is_named = |start: &usize| {
            self.lines
                .iter()
                .skip(*start)
                .find(|it| it.1.contains("name:"))
                .is_some_and(|it| it.1.contains(end))
        };
        starts.sort_by_key(|it| !is_named(it));
        starts.first().copied()
    }

    /// A line that uses one of the settings is the one that follows them, and so not at fault.
    fn with_words(&self, start: Option<usize>) -> Option<usize> {
        let words = Regex::new(&words_of(&self.lead.symptom.fault)?).ok()?;
        let from = start.or_else(|| self.last_test()).unwrap_or_default();
        let found = self.lines.iter().filter(|it| words.is_match(it.1));
        let names_a_setting = |number: usize| {
            let (mut near, keys) = (
                self.lines.iter().skip(number - 1).take(2),
                &self.lead.configuration.settings,
            );
            near.any(|line| keys.keys().any(|key| line.1.contains(&format!(".{key}"))))
        };
        found
            .min_by_key(|(number, line)| {
                // A probe's heading says less than its port.
                (
                    number + 1 < from,
                    line.contains("Probe:"),
                    names_a_setting(*number),
                )
            })
            .map(|it| it.0)
    }
}

/// A pattern for what the template is likely to have on the line at fault.
fn words_of(fault: &Fault) -> Option<String> {
    let field = |path: &str| {
        let name = path.rsplit('.').next()?.split('[').next()?;
        (!name.is_empty()).then(|| format!(r"\b{}:", escape(name)))
    };
    match fault {
        Fault::NotYaml { near, .. } => field(near.split_once(':')?.0.trim_start_matches("- ")),
        Fault::DuplicateKey { key, .. } => Some(format!("{}:", escape(key))),
        Fault::Junk { field: path, .. }
        | Fault::Null { field: path, .. }
        | Fault::Invalid { field: path, .. }
        | Fault::CannotChange { field: path, .. } => field(path),
        Fault::FailsLint { .. } => Some("^---".into()),
        Fault::Unserved { .. } => field("apiVersion"),
        Fault::Address { host, .. } => Some(format!(
            r"{}(:\d|\.|/|.?$)",
            escape(&host[host.rfind(['-', '.']).unwrap_or_default()..])
        )),
        Fault::Dangling { target, .. } => Some(match target {
            Target::Key(_, name) => format!(r"key: .*{}|key: .*\{{\{{", escape(name)),
            Target::PodPort(_) => "targetPort:".into(),
            Target::ProbePort(name) => format!(r#"\bport: "?{}\b|Probe:"#, escape(name)),
            Target::Pods | Target::Services => "[sS]elector:".into(),
            Target::Port(..) | Target::ServicePort(_) => "port:".into(),
            Target::Address(_, port) => port.map_or("://".into(), |it| format!(":{it}")),
            Target::Object(id) => format!(
                r"(?i)\b{0}(KeyRef|Ref|Name)?:|kind: {0}\b",
                escape(id.kind())
            ),
        }),
        _ => None,
    }
}
