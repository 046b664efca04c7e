//! `value-ignored`: the package's own values that change nothing.

use std::collections::BTreeSet;

use indexmap::IndexMap;
use serde_json::Value;

use super::claim::{Claim, other_than};
use super::unread::is_for_a_parent;
use crate::explore::confirm::Confirmation;
use crate::explore::findings::described;
use crate::explore::plan::Solver;
use crate::explore::render::{Batches, Target};
use crate::explore::request::ExploreError;
use crate::explore::trials::Trials;
use crate::explore::values::{
    Configuration, Key, Setting, Trust, is_collection, is_truthy, leaves,
};
use crate::finding::options::{IgnoredKey, Why};
use crate::finding::{Age, OptionFinding};
use crate::wording::listed;

/// One finding for each severity.
pub fn given_values(
    solver: &Solver,
    confirmation: &mut Confirmation,
) -> Result<Vec<OptionFinding>, ExploreError> {
    let trials = &mut *confirmation.trials;
    let (target, mut given) = (
        trials.target(),
        leaves(&Key::default(), &solver.model.given),
    );
    given.retain(|(key, value)| !value.is_null() && !is_for_a_parent(key));
    let idle = those_that_are_idle(given.into_iter().map(|it| it.0).collect(), &mut trials.new)?;
    let mut ages = IndexMap::<_, _>::from_iter(idle.iter().map(|it| (it.clone(), Age::Unknown)));
    if let Some(old) = &mut trials.old {
        let shared = BTreeSet::from_iter(
            idle.into_iter()
                .filter(|it| it.get(&old.target.model.given).is_some()),
        );
        ages.extend(shared.iter().map(|it| (it.clone(), Age::New)));
        ages.extend(
            those_that_are_idle(shared, old)?
                .into_iter()
                .map(|it| (it, Age::Preexisting)),
        );
    }
    let claims = ages
        .iter()
        .filter_map(|(key, age)| claim(key, *age, target, solver));
    let mut groups = IndexMap::<_, Vec<_>>::new();
    for claim in confirmation.uphold(claims.collect())? {
        let is_read = matches!(claim.why, Why::NotInEffect(_));
        groups
            .entry((ages[&claim.key], is_read))
            .or_default()
            .push(claim);
    }
    Ok(groups
        .iter()
        .map(|((age, _), all)| finding(all, *age, confirmation.trials))
        .collect())
}

/// The given keys with which the same is rendered as without them, and as with another value.
fn those_that_are_idle(
    mut keys: BTreeSet<Key>,
    batches: &mut Batches,
) -> Result<BTreeSet<Key>, ExploreError> {
    let (target, none) = (batches.target, Configuration::default());
    for change in [left_out, changed] {
        let all = Vec::from_iter(keys.into_iter().map(|key| (change(&key, target), key)));
        batches.render(all.iter().map(|it| &it.0))?;
        let idle = all
            .into_iter()
            .filter(|it| batches.renders_alike(&it.0, &none) == Some(true));
        keys = idle.map(|it| it.1).collect();
    }
    Ok(keys)
}

fn left_out(key: &Key, target: &Target) -> Configuration {
    let default = key.get(&target.model.charts.defaults).cloned();
    Configuration::of(key, Setting::new(default.unwrap_or_default(), Trust::Guess))
}

fn changed(key: &Key, target: &Target) -> Configuration {
    let mut other = other_than(key.get(&target.model.given).unwrap_or(&Value::Null), key);
    other.is_integer = target.integers.contains(key);
    Configuration::of(key, other)
}

fn claim(key: &Key, age: Age, target: &Target, solver: &Solver) -> Option<Claim> {
    let (model, changed) = (solver.model, changed(key, target));
    let (value, default) = (key.get(&model.given)?, key.get(&model.charts.defaults));
    // Whoever copies all of values.yaml has chosen none of those.
    let is_chosen = default.map_or(is_truthy(value), |it| it != value);
    if !model.reading.is_read(key) {
        return (is_chosen || age == Age::New).then(|| Claim::unread(key.clone(), changed, model));
    }
    let is_empty = is_collection(value) && !is_truthy(value);
    (is_chosen && !is_empty).then(|| Claim {
        key: key.clone(),
        why: Why::NotInEffect(switches_for(key, solver)),
        context: Configuration::default(),
        changed,
    })
}

fn switches_for(key: &Key, solver: &Solver) -> Option<String> {
    let (uses, none) = (solver.model.reading.uses_of(key), Configuration::default());
    let ways = uses.filter_map(|it| solver.solve(&it.site.guard, &none));
    let least = ways
        .filter(|it| !it.touches(key))
        .min_by_key(Configuration::len)?;
    (!least.settings.is_empty()).then(|| listed(described(&least), 3))
}

fn finding(claims: &[Claim], age: Age, trials: &Trials) -> OptionFinding {
    let (target, first) = (trials.target(), &claims[0]);
    let version = |it: &Target| it.model.charts.root().metadata.version.clone();
    let old = trials.old.as_ref().and_then(|it| version(it.target));
    let old = old.filter(|it| Some(it) != version(target).as_ref());
    let worked_in = (age == Age::New).then(|| old.unwrap_or("the old version".into()));
    let (rule, draft) = IgnoredKey::given(
        claims
            .iter()
            .map(|it| it.violation(worked_in.clone()))
            .collect(),
    );
    let value = first
        .key
        .get(&target.model.given)
        .cloned()
        .unwrap_or_default();
    let [without, with] = first
        .pair()
        .map(|it| target.command(&it, &trials.kubernetes));
    OptionFinding {
        rule,
        draft,
        values: Configuration::of(&first.key, Setting::new(value, Trust::Offered)).values(),
        command: Some(format!("diff <({without}) <({with})")),
        template: target
            .model
            .reading
            .uses_of(&first.key)
            .next()
            .map(|it| it.place.clone()),
        age,
        has_own_severity: false,
        is_of_own_values: false,
    }
}
