//! `option-ignored`: keys that the chart offers in vain.

use indexmap::IndexMap;

use super::claim::{Claim, another_value};
use super::misplaced::misplaced_keys;
use super::spelling::is_slip;
use super::unread::{is_explained, unread_keys};
use crate::explore::confirm::Confirmation;
use crate::explore::findings::described;
use crate::explore::model::Model;
use crate::explore::plan::{Solver, mark, sample, suffixed};
use crate::explore::reader::{ALWAYS, Role, Use};
use crate::explore::request::ExploreError;
use crate::explore::trials::Trials;
use crate::explore::values::{Configuration, Key, Part, Setting, Trust, is_collection, is_truthy};
use crate::finding::options::{IgnoredKey, Why};
use crate::finding::{Age, OptionFinding, TemplateLine};
use crate::wording::listed;

/// One finding for each severity and age.
pub fn offered_keys(
    solver: &Solver,
    confirmation: &mut Confirmation,
) -> Result<Vec<OptionFinding>, ExploreError> {
    let mut claims = confirmation.refute(misspelt_reads(solver))?;
    claims.extend(confirmation.uphold(idle_keys(solver))?);
    // The first is the one that the command shows.
    if let Some(claim) = claims
        .first()
        .and_then(|it| with_its_section_on(it, solver))
    {
        confirmation
            .uphold(vec![claim])?
            .into_iter()
            .for_each(|it| claims[0] = it);
    }
    let trials = &*confirmation.trials;
    let old = trials.old.as_ref().map(|it| Solver::new(&it.target.model));
    let before =
        old.map(|it| Vec::from_iter(idle_keys(&it).into_iter().chain(misspelt_reads(&it))));
    let mut groups = IndexMap::<_, Vec<_>>::new();
    for claim in claims {
        let age = match &before {
            None => Age::Unknown,
            Some(all) if all.iter().any(|it| claim.key.is_within(&it.key)) => Age::Preexisting,
            Some(_) => Age::New,
        };
        groups
            .entry((age, claim.why.is_minor()))
            .or_default()
            .push(claim);
    }
    Ok(groups
        .iter()
        .filter_map(|((age, _), all)| finding(all, *age, trials))
        .collect())
}

/// While its section is off, even a key that works changes nothing.
fn with_its_section_on(claim: &Claim, solver: &Solver) -> Option<Claim> {
    matches!(claim.why, Why::Unread(_)).then_some(())?;
    let on = solver.with_parents_on(claim.changed.clone(), &ALWAYS);
    let context = solver.complete(on.without(&claim.changed.parts()), &ALWAYS, true)?;
    (context.len() > 0).then(|| Claim {
        context,
        ..claim.clone()
    })
}

fn finding(claims: &[Claim], age: Age, trials: &Trials) -> Option<OptionFinding> {
    let (first, target) = (claims.first()?, trials.target());
    let (rule, draft) = IgnoredKey::offered(claims.iter().map(|it| it.violation(None)).collect());
    let pair = first.pair();
    let [without, with] = pair
        .each_ref()
        .map(|it| target.command(it, &trials.kubernetes));
    Some(OptionFinding {
        rule,
        draft,
        values: pair[1].values(),
        command: Some(format!("diff <({without}) <({with})")),
        template: place_of(first, &target.model),
        age,
        has_own_severity: false,
        is_of_own_values: false,
    })
}

/// In values.yaml, unless a template is at fault.
fn place_of(claim: &Claim, model: &Model) -> Option<TemplateLine> {
    if !matches!(claim.why, Why::Unread(_)) {
        let uses = model
            .reading
            .uses
            .get(claim.changed.settings.keys().next()?)?;
        return Some(uses.first()?.place.clone());
    }
    let mut keys = (1..=claim.key.len()).rev().map(|len| claim.key.prefix(len));
    let line = keys
        .find_map(|it| model.charts.comments.entries.get(&it))?
        .line;
    let file = format!("{}/values.yaml", model.charts.root().name).into();
    Some(TemplateLine { file, line })
}

fn idle_keys(solver: &Solver) -> Vec<Claim> {
    let model = solver.model;
    let unread = |key: Key| {
        let mut changed = Configuration::default();
        solver.set(&mut changed, &key, another_value(&key, model))?;
        Some(Claim::unread(key, changed, model))
    };
    let read = model
        .reading
        .uses
        .iter()
        .filter(|it| model.charts.is_own(it.0));
    let in_vain = read.filter_map(|(key, uses)| read_in_vain(key, uses, solver));
    unread_keys(model)
        .into_iter()
        .filter_map(unread)
        .chain(in_vain)
        .chain(misplaced_keys(solver))
        .collect()
}

/// A switch that `default true` keeps on, or a list or map that is tested and never printed.
fn read_in_vain(key: &Key, uses: &[Use], solver: &Solver) -> Option<Claim> {
    let model = solver.model;
    let default = key
        .get(&model.charts.defaults)
        .filter(|_| key.is_settable())?;
    let is_only_tested = || {
        let mut within = model.reading.uses_within(key);
        within.all(|(own, it)| own == key && it.role == Role::Tested) && !is_explained(key, model)
    };
    let (used, [first, second]) = if default.is_boolean() {
        let used = uses.iter().find(|it| it.role == Role::DefaultsToTrue)?;
        (
            used,
            [true, false].map(|it| Setting::new(it, Trust::Offered)),
        )
    } else if is_collection(default) && !is_truthy(default) && is_only_tested() {
        let Setting { value, trust, .. } = sample(model, key);
        (
            uses.first()?,
            ["", "z"].map(|it| Setting::new(suffixed(&value, it), trust)),
        )
    } else {
        return None;
    };
    (first != second).then_some(())?;
    let context = solver.solve(&used.site.guard, &Configuration::of(key, first))?;
    let others = described(&context.without([&Part::Setting(key.clone())]));
    Some(Claim {
        key: key.clone(),
        why: match used.role {
            Role::DefaultsToTrue => {
                Why::DefaultsToTrue((!others.is_empty()).then(|| listed(others, 3)))
            }
            _ => Why::OnlyTested,
        },
        context: solver.complete(context, &used.site.guard, true)?,
        changed: Configuration::of(key, second),
    })
}

/// A template prints a key that is not offered, and that is a slip away from one that is. Such a
/// claim is made to be refuted: the misspelt key does change the render.
fn misspelt_reads(solver: &Solver) -> Vec<Claim> {
    let model = solver.model;
    let claim = |(read, uses): (&Key, &Vec<Use>)| {
        let is_optional = uses.iter().any(|it| it.role == Role::Tested);
        let is_known = model.charts.offers(read) || read.get(&model.base).is_some();
        (!is_optional && !is_known && read.is_settable()).then_some(())?;
        let guard = &uses.iter().find(|it| it.role == Role::Printed)?.site.guard;
        let mut siblings = read
            .parent()
            .get(&model.charts.defaults)?
            .as_object()?
            .keys();
        let meant = siblings.find(|it| is_slip(it, read.name()))?;
        let context = solver.solve(guard, &Configuration::default())?;
        Some(Claim {
            key: read.parent().field(meant),
            why: Why::Misspelt(read.to_string()),
            context: solver.complete(context, guard, false)?,
            changed: Configuration::of(read, Setting::new(mark(read), Trust::Guess)),
        })
    };
    model.reading.uses.iter().filter_map(claim).collect()
}
