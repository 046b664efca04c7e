//! Each walk of a chart explores its options, and most faults show with any of its values files.
//! The terminal and the annotations have such a finding once. Each report has it.

use indexmap::IndexMap;

use crate::record::Finding;
use crate::report::Walk;
use crate::wording::counted;

/// The findings on options that the run has shown, each with the name of its walk.
#[derive(Default)]
pub struct Shown(Vec<(Finding, String)>);

/// The numbers of a walk's findings that were shown already, by the walk that did so.
#[derive(Default)]
pub struct Repeats(IndexMap<String, Vec<usize>>);

impl Shown {
    /// Takes in the findings of a walk that is about to be shown.
    pub fn enter(&mut self, walk: &Walk) -> Repeats {
        let (mut repeats, mut new) = (Repeats::default(), Vec::new());
        let findings = walk.headlines().into_iter().map(|it| it.finding);
        for finding in findings.filter(|it| it.is_of_options()) {
            match self.0.iter().find(|(shown, _)| is_same(shown, finding)) {
                Some((_, name)) => {
                    (repeats.0.entry(name.clone()).or_default()).push(finding.number)
                }
                None => new.push((finding.clone(), walk.info.name.clone())),
            }
        }
        self.0.extend(new);
        repeats
    }

    /// False if it is a repeat.
    pub fn enter_one(&mut self, finding: &Finding, walk: &str) -> bool {
        let is_repeat = self.0.iter().any(|(shown, _)| is_same(shown, finding));
        if !is_repeat && finding.is_of_options() {
            self.0.push((finding.clone(), walk.into()));
        }
        !is_repeat
    }
}

impl Repeats {
    pub fn has(&self, finding: &Finding) -> bool {
        self.0.values().flatten().any(|it| *it == finding.number)
    }

    pub fn sentences(&self) -> impl Iterator<Item = String> {
        self.0.iter().map(|(walk, numbers)| {
            let count = counted(numbers.len(), "finding");
            format!("It shares {count} on options with {walk}, above.")
        })
    }
}

/// The values may differ, since a walk's own can be some of those that it takes.
fn is_same(a: &Finding, b: &Finding) -> bool {
    (&a.rule, a.severity, &a.scope, &a.subjects) == (&b.rule, b.severity, &b.scope, &b.subjects)
        && a.options.template == b.options.template
        && a.options.preexisting == b.options.preexisting
}
