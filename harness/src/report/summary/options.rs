//! What is said of a chart's options: how far their exploration got, and what shows a finding.

use indexmap::IndexSet;
use serde_json::{Map, Value};

use crate::record::{FindingState, Place};
use crate::report::phrases;
use crate::report::text::truncated;
use crate::report::walk::Walk;
use crate::wording::listed;

const MAX_VALUES: usize = 8;

impl Walk {
    /// A sentence for each exploration that tried anything.
    pub fn reaches(&self) -> Vec<String> {
        let tried = self.explorations().filter(|it| it.reach.configurations > 0);
        tried.map(phrases::reach).collect()
    }

    /// For the findings that the old version has too.
    pub fn preexisting_heading(&self) -> String {
        format!("Already in {}", self.old_versions())
    }

    /// Those that got the same values. A change need not raise its chart's version.
    pub(super) fn old_versions(&self) -> String {
        let titles = self.explorations().filter_map(|it| {
            let old = it.against.clone()?;
            Some(match old == it.title() {
                true => "the old version".into(),
                false => old,
            })
        });
        listed(IndexSet::<_>::from_iter(titles), 3)
    }
}

impl FindingState {
    /// In the working tree, or else in the chart as Helm names its files.
    pub fn shown_place(&self) -> Option<&Place> {
        (self.place.as_ref()).or(self.finding.options.template.as_ref())
    }

    /// `At shop/templates/a.yaml:3, with a.b=true.` Only for a finding of an exploration.
    pub fn circumstances(&self) -> Option<String> {
        let options = &self.finding.options;
        let place = self.shown_place().filter(|_| options.template.is_some());
        let values = Some(assignments("", &options.values)).filter(|it| !it.is_empty());
        let values = values.map(|it| listed(it, MAX_VALUES));
        Some(match (place, values) {
            (Some(it), Some(values)) => format!("At {}:{}, with {values}.", it.file, it.line),
            (Some(it), None) => format!("At {}:{}.", it.file, it.line),
            (None, values) => format!("With {}.", values?),
        })
    }
}

fn assignments(prefix: &str, values: &Map<String, Value>) -> Vec<String> {
    let of_entry = |(key, value): (&String, &Value)| match value {
        Value::Object(inner) if !inner.is_empty() => assignments(&format!("{prefix}{key}."), inner),
        value => vec![truncated(&format!("{prefix}{key}={value}"))],
    };
    values.iter().flat_map(of_entry).collect()
}
