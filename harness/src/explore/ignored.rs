//! Keys that change nothing: those that the chart offers, and those that the user gave.

use std::collections::BTreeSet;

use indexmap::IndexSet;
use regex::regex;
use serde_json::Value;

use super::confirm::Confirmation;
use super::findings::described;
use super::model::Model;
use super::plan::{Solver, is_collection, mark, sample, suffixed};
use super::reader::{Role, Use};
use super::render::{Batches, Rendering};
use super::request::ExploreError;
use super::spelling::{is_slip, nearest};
use super::values::{Configuration, Key, Setting, Trust, is_truthy, leaves};
use crate::finding::options::{IgnoredKey, Why};
use crate::finding::{Age, OptionFinding, TemplateLine, distinct};
use crate::kube::differences;
use crate::wording::listed;

/// That a render is the same with `changed` as without it.
struct Claim {
    key: Key,
    why: Why,
    /// What both renders have.
    context: Configuration,
    changed: Configuration,
}

impl Claim {
    fn applied_to(&self, mut configuration: Configuration) -> Configuration {
        configuration.settings.extend(self.changed.settings.clone());
        configuration
    }
}

pub fn offered_keys(
    solver: &Solver,
    confirmation: &mut Confirmation,
) -> Result<Vec<OptionFinding>, ExploreError> {
    let claims = screened(offered_claims(solver), &mut confirmation.trials.new)?;
    let mut claims = confirmation.uphold(claims)?;
    claims.splice(0..0, confirmation.refute(misspelt_reads(solver))?);
    let old = confirmation
        .trials
        .old
        .as_ref()
        .map(|it| Solver::new(&it.target.model));
    let old =
        old.map(|it| Vec::from_iter(offered_claims(&it).into_iter().chain(misspelt_reads(&it))));
    let age = |claim: &Claim| match &old {
        Some(old) if old.iter().any(|it| claim.key.is_within(&it.key)) => Age::Preexisting,
        Some(_) => Age::New,
        None => Age::Unknown,
    };
    let of_age = |wanted| {
        let claims = Vec::from_iter(claims.iter().filter(|it| age(it) == wanted));
        let first = claims.first()?;
        let all = claims.iter().map(|it| (it.key.id(), ignored(it, None)));
        let (model, key) = (solver.model, &first.key);
        let in_values = model
            .charts
            .comments
            .entries
            .get(key)
            .map(|it| TemplateLine {
                file: format!("{}/values.yaml", model.charts.root().name).into(),
                line: it.line,
            });
        let read = first.changed.settings.keys().next().unwrap_or(key);
        let in_template = model
            .reading
            .uses
            .get(read)
            .and_then(|it| it.first())
            .map(|it| it.place.clone());
        Some(OptionFinding {
            template: in_template.or(in_values),
            ..finding(
                IgnoredKey::offered(all.collect()),
                first,
                wanted,
                confirmation,
            )
        })
    };
    Ok([Age::New, Age::Unknown, Age::Preexisting]
        .into_iter()
        .filter_map(of_age)
        .collect())
}

pub fn given_values(
    solver: &Solver,
    confirmation: &mut Confirmation,
) -> Result<Vec<OptionFinding>, ExploreError> {
    let (model, trials) = (solver.model, &mut *confirmation.trials);
    let given = leaves(&Key::default(), &model.given)
        .into_iter()
        .filter(|(key, it)| !it.is_null() && !is_for_others(key));
    let keys = Vec::from_iter(given.map(|it| it.0));
    let (in_effect, mut claims) = (those_in_effect(&keys, &mut trials.new)?, Vec::new());
    let idle = Vec::from_iter(keys.into_iter().filter(|it| !in_effect.contains(it)));
    let worked = trials
        .old
        .as_mut()
        .map(|it| those_in_effect(&idle, it))
        .transpose()?;
    for key in idle {
        let (value, has_worked) = (
            key.get(&model.given).unwrap_or(&Value::Null),
            worked.iter().any(|it| it.contains(&key)),
        );
        let mut changed = other_than(value, &key);
        changed.is_integer = trials.target().integers.contains(&key);
        let is_default = key
            .get(&model.charts.defaults)
            .map_or(!is_truthy(value), |it| it == value);
        let is_read = model.reading.is_read(&key);
        // Whoever copies all of values.yaml has chosen none of those.
        if is_default && (is_read || !has_worked)
            || is_read && is_collection(value) && !is_truthy(value)
        {
            continue;
        }
        let why = if is_read {
            Why::NotInEffect(switches_for(&key, solver))
        } else {
            unread_near(&key, model)
        };
        claims.push(Claim {
            changed: Configuration::of(&key, changed),
            key,
            why,
            context: Configuration::default(),
        });
    }
    let claims = screened(claims, &mut trials.new)?;
    let claims = confirmation.uphold(claims)?;
    let old = confirmation
        .trials
        .old
        .as_ref()
        .map(|it| it.target.model.charts.root().metadata.version.clone());
    let judged = Vec::from_iter(claims.iter().map(|claim| {
        let has_worked = worked.as_ref().map(|it| it.contains(&claim.key));
        let name = old
            .clone()
            .flatten()
            .filter(|it| Some(it) != model.charts.root().metadata.version.as_ref());
        let ignored = ignored(
            claim,
            (has_worked == Some(true)).then(|| name.unwrap_or("the old version".into())),
        );
        let age = has_worked.map_or(
            Age::Unknown,
            |it| if it { Age::New } else { Age::Preexisting },
        );
        ((age, ignored.is_harmless()), claim, ignored)
    }));
    let of_kind = |kind: (Age, bool)| {
        let all = Vec::from_iter(judged.iter().filter(|it| it.0 == kind));
        let (first, target) = (all.first()?.1, confirmation.trials.target());
        let drafted =
            IgnoredKey::given(all.iter().map(|it| (it.1.key.id(), it.2.clone())).collect());
        let own = Configuration::of(
            &first.key,
            Setting::new(first.key.get(&model.given)?.clone(), Trust::Offered),
        );
        let command = target.command(
            &Configuration::default(),
            &confirmation.trials.referee.server.kubernetes,
        );
        let template = model
            .reading
            .uses_of(&first.key)
            .next()
            .map(|it| it.place.clone());
        Some(OptionFinding {
            values: own.values(),
            command: Some(command),
            template,
            ..finding(drafted, first, kind.0, confirmation)
        })
    };
    Ok(distinct(judged.iter().map(|it| it.0))
        .into_iter()
        .filter_map(of_kind)
        .collect())
}

fn unread_near(key: &Key, model: &Model) -> Why {
    Why::Unread(nearest(key, model).map(|it| it.to_string()))
}

fn ignored(claim: &Claim, worked_in: Option<String>) -> IgnoredKey {
    IgnoredKey {
        key: claim.key.to_string(),
        why: claim.why.clone(),
        worked_in,
    }
}

fn finding(
    (rule, draft): (&'static crate::finding::Rule, crate::finding::Draft),
    first: &Claim,
    age: Age,
    confirmation: &Confirmation,
) -> OptionFinding {
    let (trials, changed) = (
        &confirmation.trials,
        first.applied_to(first.context.clone()),
    );
    let [without, with] = [&first.context, &changed].map(|it| {
        trials
            .target()
            .command(it, &trials.referee.server.kubernetes)
    });
    let command = Some(format!("diff <({without}) <({with})"));
    OptionFinding {
        rule,
        draft,
        values: changed.values(),
        command,
        template: None,
        age,
        is_of_own_values: false,
    }
}

/// Those of the given keys without which, or with another value for which, something else is rendered.
fn those_in_effect(keys: &[Key], batches: &mut Batches) -> Result<BTreeSet<Key>, ExploreError> {
    let (target, mut found) = (batches.target, BTreeSet::new());
    let model = &target.model;
    let without = |key: &Key, _: &Value| {
        Setting::new(
            key.get(&model.charts.defaults).cloned().unwrap_or_default(),
            Trust::Guess,
        )
    };
    let other = |key: &Key, value: &Value| Setting {
        is_integer: target.integers.contains(key),
        ..other_than(value, key)
    };
    for change in [&without as &dyn Fn(&Key, &Value) -> Setting, &other] {
        let open = keys.iter().filter(|it| !found.contains(*it));
        let changed = open.filter_map(|key| {
            Some((
                key,
                Configuration::of(key, change(key, key.get(&model.given)?)),
            ))
        });
        let changed = Vec::from_iter(changed);
        batches.render(changed.iter().map(|it| &it.1))?;
        let differing = changed
            .iter()
            .filter(|it| !is_same_in_batch(batches.get(&it.1), batches.base()));
        found.extend(Vec::from_iter(differing.map(|it| it.0.clone())));
    }
    Ok(found)
}

fn other_than(value: &Value, key: &Key) -> Setting {
    let other = match value {
        Value::Bool(it) => (!it).into(),
        Value::Number(it) => it.as_i64().unwrap_or(1).saturating_add(1).into(),
        Value::Array(items) if !items.is_empty() => Value::Array(Vec::new()),
        Value::Array(_) => [mark(key)].into(),
        Value::Object(_) => serde_json::json!({mark(key): mark(key)}),
        _ => mark(key).into(),
    };
    Setting::new(other, Trust::Guess)
}

fn switches_for(key: &Key, solver: &Solver) -> Option<String> {
    let ways = solver
        .model
        .reading
        .uses_of(key)
        .filter_map(|it| solver.solve(&it.site.guard, &Configuration::default()));
    let least = ways
        .filter(|it| !it.touches(key))
        .min_by_key(Configuration::len)?;
    (!least.settings.is_empty()).then(|| listed(described(&least), 3))
}

/// A parent chart hands down `global` whole, and has a switch for this one.
fn is_for_others(key: &Key) -> bool {
    matches!(
        key.names().next(),
        Some("global" | "tags" | "exports" | "enabled")
    )
}

fn offered_claims(solver: &Solver) -> Vec<Claim> {
    let (model, mut unread) = (solver.model, Vec::new());
    let own = model
        .charts
        .files
        .get("values.yaml")
        .and_then(|it| crate::yaml::one_value(it).ok());
    let uses = Vec::from_iter(&model.reading.uses);
    find_unread(
        model,
        &Key::default(),
        &own.unwrap_or_default(),
        &uses,
        &mut unread,
    );
    // A key that is only commented out may be prose, or of another version. A near spelling shows that it is meant.
    let mut commented = Vec::new();
    find_unread(
        model,
        &Key::default(),
        &model.charts.comments.examples,
        &uses,
        &mut commented,
    );
    let is_misspelt = |key: &Key| {
        let meant = nearest(key, model).filter(|it| {
            it.parent() == key.parent() && model.charts.comments.example(it).is_none()
        });
        meant.is_some_and(|it| it.get(&model.charts.defaults).is_none())
    };
    commented.retain(|(key, _)| {
        key.get(&model.charts.defaults).is_none()
            && model.charts.owner_of(key).0.parent.is_none()
            && is_misspelt(key)
    });
    unread.extend(commented);
    let mut claims = Vec::from_iter(unread.into_iter().filter_map(|(key, value)| {
        let mut changed = Configuration::default();
        let other = if is_truthy(&value) || value.is_boolean() {
            other_than(&value, &key)
        } else {
            sample(model, &key)
        };
        solver.set(&mut changed, &key, other)?;
        Some(Claim {
            why: unread_near(&key, model),
            key,
            context: Configuration::default(),
            changed,
        })
    }));
    for (key, uses) in model
        .reading
        .uses
        .iter()
        .filter(|it| model.charts.owner_of(it.0).0.parent.is_none())
    {
        let Some(default) = key
            .get(&model.charts.defaults)
            .filter(|_| key.settable() == *key)
        else {
            continue;
        };
        let is_only_tested = || {
            model
                .reading
                .uses_within(key)
                .all(|(own, it)| own == key && it.role == Role::Tested)
        };
        let (why, first, changed) = if let Some(it) = uses
            .iter()
            .find(|it| it.role == Role::DefaultsToTrue && default.is_boolean())
        {
            (
                (Why::DefaultsToTrue, it),
                Setting::new(true, Trust::Offered),
                Setting::new(false, Trust::Offered),
            )
        } else if is_collection(default)
            && !is_truthy(default)
            && is_only_tested()
            && !is_explained(model, key)
        {
            let first = sample(model, key);
            let changed = Setting::new(suffixed(&first.value, "z"), first.trust);
            ((Why::OnlyTested, &uses[0]), first, changed)
        } else {
            continue;
        };
        let context = solver.solve(&why.1.site.guard, &Configuration::of(key, first.clone()));
        let context = context
            .and_then(|it| solver.complete(it, &why.1.site.guard, true))
            .filter(|_| first != changed);
        claims.extend(context.map(|context| Claim {
            key: key.clone(),
            why: why.0,
            context,
            changed: Configuration::of(key, changed),
        }));
    }
    claims
}

/// Where a template prints, whatever it is, a key that is not offered and is a slip away from one that is.
/// Such a claim is to fail: the misspelt key does change the render.
fn misspelt_reads(solver: &Solver) -> Vec<Claim> {
    let (model, defaults) = (solver.model, &solver.model.charts.defaults);
    let claim = |(read, uses): (&Key, &Vec<Use>)| {
        let is_unknown = read
            .get(&model.base)
            .or(model.charts.comments.example(read))
            .is_none();
        let printed = uses.iter().find(|it| it.role == Role::Printed);
        let printed = printed.filter(|_| {
            is_unknown && read.settable() == *read && uses.iter().all(|it| it.role != Role::Tested)
        })?;
        let mut siblings = read.parent().get(defaults)?.as_object()?.keys();
        let key = read
            .parent()
            .field(siblings.find(|it| is_slip(it, read.name()))?);
        let context = solver.solve(&printed.site.guard, &Configuration::default())?;
        let changed = Configuration::of(read, Setting::new(mark(read), Trust::Guess));
        Some(Claim {
            key,
            why: Why::Misspelt(read.to_string()),
            context: solver.complete(context, &printed.site.guard, false)?,
            changed,
        })
    };
    model.reading.uses.iter().filter_map(claim).collect()
}

/// `uses` are those that overlap `at`. A map of which nothing is read counts as one key.
fn find_unread(
    model: &Model,
    at: &Key,
    value: &Value,
    uses: &[(&Key, &Vec<Use>)],
    found: &mut Vec<(Key, Value)>,
) {
    let fields = value
        .as_object()
        .into_iter()
        .flatten()
        .map(|(name, it)| (at.field(name), it));
    let first_entry = value
        .get(0)
        .filter(|it| it.is_object())
        .map(|it| (at.item(), it));
    for (key, value) in fields.chain(first_entry) {
        let uses = Vec::from_iter(uses.iter().filter(|it| it.0.overlaps(&key)).copied());
        let reads_all = |(own, uses): &(&Key, &Vec<Use>)| {
            // The entries of a list have uses of their own.
            let is_list = own.get(&model.charts.defaults).is_some_and(Value::is_array);
            own.len() <= key.len()
                && uses
                    .iter()
                    .any(|it| it.role.reads_all_below() && !(is_list && it.role == Role::List))
        };
        if is_for_others(&key) && key.name() != "global"
            || uses.iter().any(reads_all)
            || is_explained(model, &key)
        {
            continue;
        }
        let is_subchart = model.charts.all.iter().any(|it| it.key == key);
        if uses.iter().any(|it| it.0.len() >= key.len()) || is_subchart {
            find_unread(model, &key, value, &uses, found);
        } else if !key.is_item() && !is_for_others(&key) && !may_be_read_unseen(model, &key) {
            found.push((key, value.clone()));
        }
    }
}

/// An anchor repeats it elsewhere, or its comment says that it does nothing.
fn is_explained(model: &Model, key: &Key) -> bool {
    let entries = &model.charts.comments.entries;
    let words = regex!(
        r"(?i)deprecat|unused|not (currently |yet |actually )?(used|read|implemented|supported)|no longer|ignored|no effect|parent chart|umbrella|sub-?chart|reserved|placeholder|compatib|@ignore|internal use|legacy|removed|obsolete"
    );
    let is_said = |it: &super::chart::Entry| it.has_anchor || words.is_match(&it.description);
    let mut within = entries.range(key..).take_while(|it| it.0.is_within(key));
    entries.get(key).is_some_and(is_said)
        || !model.reading.is_read(key) && within.any(|it| it.1.has_anchor)
}

/// Where a template could not be read, only a name that no file has is sure to be unread.
fn may_be_read_unseen(model: &Model, key: &Key) -> bool {
    let has_name = |it: &super::chart::Template| model.charts.text(&it.path).contains(key.name());
    !model.obstacles.is_empty() && model.charts.templates.iter().any(has_name)
}

fn screened(mut claims: Vec<Claim>, batches: &mut Batches) -> Result<Vec<Claim>, ExploreError> {
    let pair = |it: &Claim| [it.context.clone(), it.applied_to(it.context.clone())];
    batches.render(&Vec::from_iter(claims.iter().flat_map(pair)))?;
    claims.retain(|it| {
        let [without, with] = pair(it).map(|it| batches.get(&it));
        is_same_in_batch(without, with)
    });
    Ok(claims)
}

/// Equal texts are one output there.
fn is_same_in_batch(a: &Rendering, b: &Rendering) -> bool {
    let same = |(a, b)| std::sync::Arc::ptr_eq(a, b);
    a.files()
        .zip(b.files())
        .is_some_and(|(a, b)| a.values().zip(b.values()).all(same))
}

impl Confirmation<'_, '_> {
    /// Those that plain Helm bears out. Claims with one context are tried at once, and halved if that fails.
    fn uphold(&mut self, claims: Vec<Claim>) -> Result<Vec<Claim>, ExploreError> {
        let mut groups = indexmap::IndexMap::<_, Vec<_>>::new();
        claims
            .into_iter()
            .for_each(|it| groups.entry(it.context.clone()).or_default().push(it));
        let (mut open, mut upheld) = (Vec::from_iter(groups.into_values()), Vec::new());
        while !open.is_empty() {
            let pair = |all: &Vec<Claim>| {
                [
                    all[0].context.clone(),
                    all.iter()
                        .fold(all[0].context.clone(), |with, it| it.applied_to(with)),
                ]
            };
            let wanted = IndexSet::from_iter(open.iter().flat_map(pair));
            self.new
                .add(self.trials.target(), wanted, self.trials, self.limit)?;
            for mut all in std::mem::take(&mut open) {
                let [without, with] = pair(&all);
                if self.renders_alike(&without, &with)? {
                    upheld.extend(all);
                } else if all.len() > 1 && !matches!(self.new.get(&with), Rendering::Untried) {
                    open.extend([all.split_off(all.len() / 2), all]);
                }
            }
        }
        upheld.sort_by(|a, b| {
            (a.why == Why::Unread(None), &a.key).cmp(&(b.why == Why::Unread(None), &b.key))
        });
        Ok(upheld)
    }

    /// Those that plain Helm shows to be false.
    fn refute(&mut self, claims: Vec<Claim>) -> Result<Vec<Claim>, ExploreError> {
        let pair = |it: &Claim| [it.context.clone(), it.applied_to(it.context.clone())];
        self.new.add(
            self.trials.target(),
            claims.iter().flat_map(pair).collect(),
            self.trials,
            self.limit,
        )?;
        let mut refuted = Vec::new();
        for claim in claims {
            let [without, with] = pair(&claim);
            if [&without, &with]
                .iter()
                .all(|it| self.new.get(it).is_whole())
                && !self.renders_alike(&without, &with)?
            {
                refuted.push(claim);
            }
        }
        Ok(refuted)
    }

    /// But for what is generated anew each time.
    fn renders_alike(&self, a: &Configuration, b: &Configuration) -> Result<bool, ExploreError> {
        let differing = |a: &Rendering, b: &Rendering| {
            let (own, theirs) = (Vec::from_iter(a.objects()), Vec::from_iter(b.objects()));
            let pairs = (a.is_whole() && b.is_whole() && own.len() == theirs.len())
                .then(|| own.iter().zip(&theirs).enumerate())?;
            let paths = pairs.flat_map(|(index, (a, b))| {
                differences(&a.1.body, &b.1.body)
                    .into_iter()
                    .map(move |it| (index, it.path()))
            });
            Some(BTreeSet::from_iter(paths))
        };
        let (first, trials) = (self.new.get(a), &self.trials);
        let Some(changed) = differing(first, self.new.get(b)) else {
            return Ok(false);
        };
        if changed.is_empty() {
            return Ok(true);
        }
        let again = trials
            .target()
            .replay(a, &trials.referee.server.kubernetes, trials.helm)?;
        Ok(differing(first, &again).is_some_and(|generated| changed.is_subset(&generated)))
    }
}
