//! Compares the CRDs among the templates. Other renders leave their schemas out.

use std::collections::BTreeSet;

use indexmap::IndexSet;

use super::confirm::Confirmed;
use super::plan::{Solver, object_probes};
use super::reader::File;
use super::render::Schemas;
use super::request::ExploreError;
use super::search::Lead;
use super::symptom::{Evidence, examine};
use super::trials::Trials;
use crate::finding::Age;
use crate::finding::options::{Fault, Weight};

/// A chart has one switch for its CRDs, or one for each few.
const MAX_CONFIGURATIONS: usize = 3;

/// If `is_deployed`, another step compares those that the package's own values make.
pub fn breaking_changes(
    solver: &Solver,
    trials: &Trials,
    is_deployed: bool,
) -> Result<Vec<Confirmed>, ExploreError> {
    let (new, mut found) = (trials.target(), Vec::new());
    let charts = &new.model.charts;
    let has_schemas = |file: File| Schemas::are_in(&charts.text(&charts.templates[file].path));
    let files = BTreeSet::from_iter((0..charts.templates.len()).filter(|it| has_schemas(*it)));
    let Some(old) = trials
        .old
        .as_ref()
        .map(|it| it.target)
        .filter(|_| !files.is_empty())
    else {
        return Ok(found);
    };
    let mut probes = object_probes(solver);
    probes.retain(|it| files.contains(&it.file) && (it.configuration.len() > 0 || !is_deployed));
    probes.sort_by_key(|it| it.configuration.len());
    let configurations = IndexSet::<_>::from_iter(probes.into_iter().map(|it| it.configuration));
    let deployed = trials.new.base().objects().filter(|_| is_deployed);
    let mut seen = IndexSet::<_>::from_iter(deployed.map(|it| it.1.id.clone()));
    for configuration in configurations.into_iter().take(MAX_CONFIGURATIONS) {
        let both = trials.helm.side_by_side(&[old, new], |it| {
            it.replay(
                &configuration,
                &trials.kubernetes,
                Schemas::Kept,
                trials.helm,
            )
        })?;
        let evidence = Evidence {
            old: Some((old, &both[0])),
            ..trials.evidence(new, &configuration, &both[1])
        };
        for symptom in examine(evidence, None) {
            if matches!(&symptom.fault, Fault::Judged { object, .. } if object.kind() == "crd" && seen.insert(object.clone()))
            {
                let lead = Lead::new(configuration.clone(), symptom, Weight::Full);
                found.push(Confirmed {
                    lead,
                    age: Age::New,
                });
            }
        }
    }
    Ok(found)
}
