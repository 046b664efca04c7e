//! Finds values with which a chart renders at all, to explore from.

use std::cell::LazyCell;

use serde_json::Value;

use super::masking;
use super::plan::{Solver, sample};
use super::reader::ALWAYS;
use super::render::{Helm, Rendering, Schemas, Target};
use super::request::{ExploreError, Request, Version};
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

/// The new version, and the old one if there is one. Both start from the same values.
pub fn start(
    request: &Request,
    kubernetes: Option<&str>,
    helm: &Helm,
) -> Result<(Started, Option<Started>), ExploreError> {
    let versions = Vec::from_iter([&request.new].into_iter().chain(&request.old));
    let mut both = helm.side_by_side(&versions, |it| with_own_values(it, kubernetes, helm))?;
    let (new, old) = (both.remove(0), both.pop());
    if !matches!(new.plain, Rendering::Failed(_)) || !is_truthy(&new.target.model.given) {
        return Ok((new, old));
    }
    // If its defaults work, the package's own values are one more configuration, to be cut down like any other.
    let mut stripped = with_defaults(new.target, helm)?;
    if stripped.plain.files().is_none() {
        stripped.plain = new.plain;
        return Ok((stripped, old));
    }
    let old = old.map(|it| with_defaults(it.target, helm)).transpose()?;
    Ok((stripped, old))
}

fn with_own_values(
    version: &Version,
    kubernetes: Option<&str>,
    helm: &Helm,
) -> Result<Started, ExploreError> {
    let mut target = Target::load(version, kubernetes, helm)?;
    let plain = with_what_is_required(&mut target, helm)?;
    masking::learn(&target.model, &plain, &helm.runner.recorder);
    Ok(Started { target, plain })
}

fn with_defaults(target: Target, helm: &Helm) -> Result<Started, ExploreError> {
    let (model, mut own) = (&target.model, Configuration::default());
    add_options(
        &Key::default(),
        &model.given,
        &model.charts.defaults,
        &mut own,
    );
    let mut target = target.without_values(own);
    let plain = with_what_is_required(&mut target, helm)?;
    Ok(Started { target, plain })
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
