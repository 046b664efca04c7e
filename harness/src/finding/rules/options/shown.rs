//! A fault with the values that show it, and the rule that it comes under.

use super::fault::{Fault, Spread};
use super::option_breaks_render::NEEDS_MORE;
use super::{
    duplicate_key, not_portable, option_breaks_render, option_makes_invalid_object,
    option_misses_objects,
};
use crate::finding::rules::manifest::blocks_drain;
use crate::finding::rules::prelude::*;
use crate::finding::rules::runtime::dangling_reference;
use crate::finding::rules::upgrade::{data_deleted, data_stranded};

#[derive(Clone, Debug, PartialEq)]
pub struct Shown {
    pub fault: Fault,
    /// Each as a sentence names it, such as "`metrics.enabled=true`".
    pub values: Vec<String>,
    pub elsewhere: Option<Elsewhere>,
    pub weight: Weight,
    /// With its line.
    pub template: String,
}

/// Where a chart works differently.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Elsewhere {
    Release,
    LongRelease,
    Namespace,
    Vendor,
    Digest,
    Subchart,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Weight {
    Full,
    /// It goes away with values that a user would give too.
    NeedsMore,
    /// What is left of a part that was turned off does no harm.
    Leftover,
}

impl Shown {
    pub fn rule(&self) -> (&'static Rule, Option<&'static Case>) {
        let needs_more = (self.weight == Weight::NeedsMore).then_some(&NEEDS_MORE);
        let invalid = &option_makes_invalid_object::RULE;
        let misses = &option_misses_objects::RULE;
        match &self.fault {
            Fault::Missed {
                spread: Spread::Labels | Spread::Annotations,
                ..
            } => (misses, Some(&option_misses_objects::METADATA)),
            Fault::Missed {
                spread: Spread::SecurityContext,
                ..
            } => (misses, Some(&option_misses_objects::CONTAINER)),
            Fault::Missed { .. } => (
                misses,
                needs_more.map(|_| &option_misses_objects::OWN_NAMESPACE),
            ),
            Fault::NoNamespace { .. } => (misses, Some(&option_misses_objects::NO_NAMESPACE)),
            Fault::FailsLint { .. } => (
                &option_breaks_render::RULE,
                Some(&option_breaks_render::FAILS_LINT),
            ),
            Fault::Null { .. } => (invalid, Some(&option_makes_invalid_object::NULL)),
            _ if self.elsewhere == Some(Elsewhere::LongRelease) => {
                (&not_portable::RULE, Some(&not_portable::LONG_NAME))
            }
            _ if self.elsewhere.is_some() => (&not_portable::RULE, None),
            Fault::Address { .. } | Fault::Differs { .. } => (&not_portable::RULE, None),
            Fault::Crash(_) | Fault::Refused(_) | Fault::NotYaml { .. } => {
                (&option_breaks_render::RULE, needs_more)
            }
            Fault::DuplicateKey { .. } => (&duplicate_key::RULE, None),
            Fault::Unserved {
                is_kind_gone: true, ..
            } => (invalid, Some(&option_makes_invalid_object::GONE)),
            Fault::CannotChange { .. } => {
                (invalid, Some(&option_makes_invalid_object::CANNOT_CHANGE))
            }
            Fault::NoObject { .. } | Fault::Junk { .. } | Fault::Twice { .. } => {
                (invalid, needs_more)
            }
            Fault::Invalid { .. } | Fault::Unserved { .. } => (invalid, needs_more),
            Fault::Dangling { .. } => (
                &dangling_reference::RULE,
                Some(match self.weight {
                    Weight::Full => &dangling_reference::WITH_OPTIONS,
                    _ => &dangling_reference::TURNED_OFF,
                }),
            ),
            Fault::ClaimDeleted { .. } => (&data_deleted::RULE, None),
            Fault::ClaimsStranded { .. } => (&data_stranded::RULE, None),
            Fault::Judged { rule, .. }
                if rule.0.id == blocks_drain::RULE.id && !self.values.is_empty() =>
            {
                (&blocks_drain::RULE, Some(&blocks_drain::BY_AN_OPTION))
            }
            Fault::Judged { rule, draft, .. } => (rule.0, draft.0.case),
        }
    }

    /// Each comes with its subjects.
    pub fn draft(all: Vec<(Vec<Id>, Self)>, case: Option<&'static Case>) -> Draft {
        let each =
            |(ids, shown): (Vec<Id>, Self)| ids.into_iter().map(move |id| (id, shown.clone()));
        Draft::of(all.into_iter().flat_map(each)).in_case(case)
    }

    fn opening(&self) -> String {
        let place = self.elsewhere.map(|it| match it {
            Elsewhere::Release => "Under another release name",
            Elsewhere::LongRelease => "Under a release name of 53 characters",
            Elsewhere::Namespace => "In another namespace",
            Elsewhere::Vendor => "On a vendor's version of Kubernetes",
            Elsewhere::Digest => "With a digest in the chart's version",
            Elsewhere::Subchart => "As a subchart",
        });
        match (place, listed(&self.values, 5)) {
            (Some(place), _) if self.values.is_empty() => format!("{place},"),
            (Some(place), values) => format!("{place} and with {values},"),
            (None, _) if self.values.is_empty() => "With the values that it has,".into(),
            (None, values) => format!("With {values},"),
        }
    }
}

impl Violation for Shown {
    fn word(all: &[(Id, Self)], _: &()) -> Text {
        let (all, first) = (distinct(all.iter().map(|(_, it)| it)), all[0].1.opening());
        let (alike, others): (Vec<&Self>, _) =
            all.iter().partition(|it| it.values == all[0].values);
        let clauses = distinct(alike.iter().map(|it| it.fault.describe(&it.template)));
        let mut text = Text::listing(&first, clauses);
        if !others.is_empty() {
            text.message += &format!(
                " The like was seen in {}.",
                counted(others.len(), "more case")
            );
        }
        let lines = others
            .iter()
            .map(|it| format!("{} {}", it.opening(), it.fault.describe(&it.template)));
        text.with_evidence(distinct(lines))
    }
}
