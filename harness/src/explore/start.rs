//! Finds values with which a chart renders at all, to explore from.

use std::cell::LazyCell;

use serde_json::Value;

use super::masking;
use super::plan::{Solver, sample};
use super::reader::ALWAYS;
use super::render::{Helm, Rendering, Schemas, Target};
use super::request::{ExploreError, Version};
use super::values::{Configuration, Key, Setting, Trust, is_truthy};

const MAX_TRIES: usize = 4;

pub struct Started {
    pub target: Target,
    /// Its plain render, with the values that it starts from.
    pub plain: Rendering,
}

impl Started {
    /// Whether it was rendered for this minor version.
    pub fn is_for(&self, kubernetes: &str) -> bool {
        (kubernetes.split('.').take(2)).eq(self.target.kubernetes.split('.').take(2))
    }
}

pub fn start(
    version: &Version,
    kubernetes: Option<&str>,
    helm: &Helm,
) -> Result<Started, ExploreError> {
    let mut target = Target::load(version, kubernetes, helm)?;
    let made = with_what_is_required(&mut target, helm)?;
    masking::learn(&target.model, &made, &helm.runner.recorder);
    if !matches!(made, Rendering::Failed(_)) || !is_truthy(&target.model.given) {
        return Ok(Started {
            target,
            plain: made,
        });
    }
    // If its defaults work, the package's own values are one more configuration, to be cut down like any other.
    let mut own = Configuration::default();
    add_options(
        &Key::default(),
        &target.model.given,
        &target.model.charts.defaults,
        &mut own,
    );
    let mut stripped = target.without_values(own);
    let with_defaults = with_what_is_required(&mut stripped, helm)?;
    let plain = if with_defaults.files().is_some() {
        with_defaults
    } else {
        made
    };
    Ok(Started {
        target: stripped,
        plain,
    })
}

/// A refusal is that of the package's own values, unless something could be added that lifts it.
fn with_what_is_required(target: &mut Target, helm: &Helm) -> Result<Rendering, ExploreError> {
    let replay = |it: &Configuration| target.replay(it, &target.kubernetes, Schemas::LeftOut, helm);
    let (mut added, model) = (Configuration::default(), &target.model);
    let first = replay(&added)?;
    let (mut last, solver) = (first.clone(), LazyCell::new(|| Solver::new(model)));
    for _ in 0..MAX_TRIES {
        let Rendering::Refused(_, asked) = &last else {
            break;
        };
        let mut more = solver
            .complete(added.clone(), &ALWAYS, false)
            .unwrap_or(added.clone());
        if more == added {
            let missing = asked
                .iter()
                .map(|it| Key::dotted(it))
                .filter(|it| !it.get(&model.base).is_some_and(is_truthy));
            more.settings
                .extend(missing.map(|key| (key.clone(), sample(model, &key))));
        }
        if more == added {
            break;
        }
        (last, added) = (replay(&more)?, more);
    }
    if last.files().is_none() {
        return Ok(first);
    }
    drop(solver);
    target.require(added);
    Ok(last)
}

/// A map is one option, unless the chart has defaults for its entries.
fn add_options(at: &Key, given: &Value, defaults: &Value, all: &mut Configuration) {
    for (name, value) in given.as_object().into_iter().flatten() {
        let (key, default) = (at.field(name), &defaults[name]);
        if value.is_object() && default.is_object() && is_truthy(default) {
            add_options(&key, value, default, all);
        } else if value != default {
            all.settings
                .insert(key, Setting::new(value.clone(), Trust::Offered));
        }
    }
}
