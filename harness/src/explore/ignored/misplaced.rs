//! Keys that templates read, but not where a user would count on them.

use regex::regex;

use super::claim::{Claim, another_value};
use super::forms::{Form, twin_forms};
use crate::explore::model::Model;
use crate::explore::plan::{Solver, suffixed};
use crate::explore::reader::{ALWAYS, Condition, NEVER, Role, Site, Use};
use crate::explore::values::{Configuration, Key, Setting, Trust};
use crate::finding::options::Why;

pub fn misplaced_keys(solver: &Solver) -> Vec<Claim> {
    let (model, twins) = (solver.model, twin_forms(solver));
    let is_offered =
        |it: &&Key| it.is_settable() && model.charts.is_own(it) && model.charts.offers(it);
    let claim = |key: &Key| {
        let uses = effective_uses(key, model);
        uses.first()?;
        let in_one_form = |[own, other]: &[Form; 2]| in_one_form(key, &uses, own, other, solver);
        under_another_switch(key, &uses, solver).or_else(|| twins.iter().find_map(in_one_form))
    };
    let mut claims = Vec::<Claim>::new();
    for key in model.reading.uses.keys().filter(is_offered) {
        if claims.last().is_none_or(|it| !key.is_within(&it.key)) {
            claims.extend(claim(key));
        }
    }
    claims
}

/// Where it is printed, or tested if it is only a switch.
fn effective_uses<'a>(key: &'a Key, model: &'a Model) -> Vec<&'a Use> {
    let above = (1..key.len())
        .flat_map(|len| model.reading.uses.get(&key.prefix(len)))
        .flatten();
    let within = model.reading.uses_within(key).map(|it| it.1);
    let all = within.chain(above.filter(|it| it.role.reads_all_below()));
    let mut uses = Vec::from_iter(all.filter(|it| it.site.guard != NEVER));
    if uses.iter().any(|it| it.role != Role::Tested) {
        uses.retain(|it| it.role != Role::Tested);
    }
    uses
}

/// A block that was copied for a like section has kept one key of the first.
fn under_another_switch(key: &Key, uses: &[&Use], solver: &Solver) -> Option<Claim> {
    let (defaults, section) = (&solver.model.charts.defaults, key.parent());
    let (own, fields) = (
        section.field("enabled"),
        section.get(defaults)?.as_object()?,
    );
    (*key != own && fields.get("enabled")?.is_boolean()).then_some(())?;
    let guards_all = |switch: &Key| {
        uses.iter()
            .all(|it| it.site.guard.keys().any(|it| it == switch))
    };
    let guards_none = uses
        .iter()
        .all(|it| it.site.guard.keys().all(|it| *it != own));
    let is_of_a_like_section = |switch: &&Key| {
        let theirs = switch.parent().get(defaults).and_then(|it| it.as_object());
        let shared = fields
            .keys()
            .filter(|name| theirs.is_some_and(|it| it.contains_key(*name)));
        switch.name() == "enabled"
            && switch.parent().parent() == section.parent()
            && shared.count() * 2 > fields.len().max(4)
    };
    let guard = &uses.first().filter(|_| guards_none)?.site.guard;
    let other = guard
        .keys()
        .filter(is_of_a_like_section)
        .find(|it| guards_all(it))?;
    // A sidecar's section may well have a key for the pod that it joins.
    let stands_alone =
        |it: &Site| it.guard.keys().any(|it| *it == own) && it.guard.keys().all(|it| it != other);
    let mut printed = solver
        .model
        .reading
        .uses_within(&section)
        .filter(|it| it.1.role != Role::Tested);
    printed
        .any(|it| stands_alone(&it.1.site) && it.1.site.file == uses[0].site.file)
        .then_some(())?;
    let (mut context, changed) = in_effect(key, guard, solver)?;
    for (switch, is_on) in [(&own, true), (other, false)] {
        context
            .settings
            .insert(switch.clone(), Setting::new(is_on, Trust::Offered));
    }
    let why = Why::UnderAnotherSwitch(other.to_string());
    Some(Claim {
        key: key.clone(),
        why,
        context,
        changed,
    })
}

/// Of two templates for the same pods, only one has been given the key.
fn in_one_form(
    key: &Key,
    uses: &[&Use],
    own: &Form,
    other: &Form,
    solver: &Solver,
) -> Option<Claim> {
    let is_of_one_kind = regex!(
        r"(?ix)deployment|stateful|daemonset|strategy|replica|podmanagement|servicename|headless
        |revision|deadline|minready|scal|hpa|keda|ordinal|retention|claimtemplate|volumeclaim"
    );
    let is_only_here = uses.iter().all(|it| it.site.file == own.site.file);
    let is_of_a_shared_section = key.len() == 1
        || other
            .keys
            .iter()
            .any(|it| it.parent() == key.parent() && *it != key);
    let chooses = |key: &Key| {
        [own, other]
            .iter()
            .any(|it| it.site.guard.keys().any(|it| it == key))
    };
    (is_only_here
        && is_of_a_shared_section
        && !chooses(key)
        && !is_of_one_kind.is_match(&key.to_string()))
    .then_some(())?;
    let (mut context, changed) = in_effect(key, &uses[0].site.guard, solver)?;
    context.settings.retain(|it, _| !chooses(it));
    let goal = other.site.guard.and(&own.site.guard.not());
    let context = solver.solve(&goal, &solver.with_parents_on(context, &ALWAYS))?;
    Some(Claim {
        key: key.clone(),
        why: Why::InOneForm {
            with: own.kind.clone(),
            without: other.kind.clone(),
        },
        context: solver.complete(context, &goal, true)?,
        changed,
    })
}

/// Values under which `guard` holds, and a change of the key that would show there.
fn in_effect(
    key: &Key,
    guard: &Condition,
    solver: &Solver,
) -> Option<(Configuration, Configuration)> {
    let value = another_value(key, solver.model);
    let changed = Configuration::of(key, value.clone());
    let mut context = solver
        .solve(guard, &changed)
        .or_else(|| solver.solve(guard, &Configuration::default()))?;
    // With a value on both sides, a test of whether it is set makes no difference.
    match suffixed(&value.value, "z") {
        other if other != value.value => context
            .settings
            .insert(key.clone(), Setting::new(other, value.trust)),
        _ => context.settings.remove(key),
    };
    Some((context, changed))
}
