//! Compares the CRDs that only an option turns on. Other renders leave their schemas out.

use indexmap::IndexSet;

use super::confirm::Confirmed;
use super::plan::{Solver, object_probes};
use super::render::Schemas;
use super::request::ExploreError;
use super::search::Lead;
use super::symptom::{Evidence, examine};
use super::trials::Trials;
use crate::finding::Age;
use crate::finding::options::{Fault, Weight};

/// A chart has one switch for its CRDs, or one for each few.
const MAX_CONFIGURATIONS: usize = 3;

pub fn breaking_changes(solver: &Solver, trials: &Trials) -> Result<Vec<Confirmed>, ExploreError> {
    let (new, mut found) = (trials.target(), Vec::new());
    let Some(old) = trials.old.as_ref().map(|it| it.target) else {
        return Ok(found);
    };
    let charts = &new.model.charts;
    let mut probes = object_probes(solver);
    probes.retain(|it| {
        it.configuration.len() > 0 && Schemas::are_in(&charts.text(&charts.templates[it.file].path))
    });
    let configurations = IndexSet::<_>::from_iter(probes.into_iter().map(|it| it.configuration));
    let mut seen = IndexSet::<_>::from_iter(trials.new.base().objects().map(|it| it.1.id.clone()));
    for configuration in configurations.into_iter().take(MAX_CONFIGURATIONS) {
        let both = trials.helm.side_by_side(&[old, new], |it| {
            it.replay(
                &configuration,
                trials.kubernetes(),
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
