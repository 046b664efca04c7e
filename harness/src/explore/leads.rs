//! Chooses the leads that are worth a replay.

use std::collections::HashSet;

use regex::regex;

use super::chart::Template;
use super::findings::Placed;
use super::model::Model;
use super::render::Target;
use super::search::Lead;
use super::symptom::{Symptom, weigh};
use super::values::{Circumstance, Configuration};
use crate::finding::options::{Fault, Weight};

/// Of the cases that one cause has, how many are replayed and told.
const REPLAYS_FOR_A_CAUSE: usize = 6;
const REPLAYS_FOR_A_NOTE: usize = 3;

/// Of the symptoms that the package's own values show.
pub fn own_leads(symptoms: Vec<Symptom>, model: &Model) -> impl Iterator<Item = Lead> {
    symptoms.into_iter().filter_map(|symptom| {
        let none = Configuration::default();
        weigh(&symptom, &none, model).map(|weight| Lead::new(none, symptom, weight))
    })
}

/// What Helm checks before it runs a template shows in no batch. These are only suspicions, for a replay to test.
pub fn unbatched_leads(target: &Target) -> Vec<Lead> {
    let (charts, mut leads) = (&target.model.charts, Vec::new());
    let mut suspect = |circumstance, fault| {
        let configuration = Configuration::default().under([circumstance]);
        leads.push(Lead::new(
            configuration,
            Symptom { file: None, fault },
            Weight::Full,
        ));
    };
    if charts
        .root()
        .metadata
        .kube_version
        .as_ref()
        .is_some_and(|it| !it.contains('-'))
    {
        suspect(Circumstance::VendorVersion, Fault::Refused(String::new()));
    }
    // As a subchart it gets `global`, and its templates have other names.
    let depends_on_place = |it: &Template| {
        regex!(r#"IsRoot|"[\w-]+/templates/|(hasKey|kindIs|typeIs).*global"#)
            .is_match(&charts.text(&it.path))
    };
    if charts.files.contains_key("values.schema.json")
        || charts.templates.iter().any(depends_on_place)
    {
        suspect(Circumstance::Subchart, Fault::Refused(String::new()));
    }
    leads
}

/// The most serious first.
pub fn worth_a_replay(leads: impl Iterator<Item = Lead>, target: &Target) -> Vec<Lead> {
    let mut all = Vec::from_iter(leads.map(|it| Placed::new(it, &target.model)));
    // By their keys last, so that a change elsewhere in the chart leaves the choice as it was.
    all.sort_by_cached_key(|it| {
        (
            it.is_note(),
            !target.is_own(&it.lead.configuration),
            it.lead.configuration.len(),
            Vec::from_iter(it.lead.configuration.settings.keys().cloned()),
        )
    });
    let mut kept = Vec::<Placed>::new();
    for placed in all {
        let alike = kept.iter().filter(|it| it.has_same_cause(&placed));
        let replays = HashSet::<_>::from_iter(alike.map(|it| &it.lead.configuration));
        let is_free = kept
            .iter()
            .any(|it| it.lead.configuration == placed.lead.configuration);
        let room = if placed.is_note() {
            REPLAYS_FOR_A_NOTE
        } else {
            REPLAYS_FOR_A_CAUSE
        };
        // A long name is another name too.
        let is_repeat = placed.lead.configuration.has(&Circumstance::LongRelease)
            && kept
                .iter()
                .any(|it| !it.is_note() && it.lead.symptom.is_like(&placed.lead.symptom));
        if !is_repeat && (is_free || replays.len() < room) {
            kept.push(placed);
        }
    }
    kept.into_iter().map(|it| it.lead).collect()
}
