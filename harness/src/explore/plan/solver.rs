//! Finds values under which a condition holds.

use serde_json::{Value, json};

use super::conventions::mark;
use super::samples::{is_collection, sample, suffixed};
use crate::explore::model::Model;
use crate::explore::reader::{Condition, NEVER, Role, Test, kind_of};
use crate::explore::values::{Configuration, Key, Segment, Setting, Trust, is_truthy, nested};

const MAX_GUESSES: usize = 60;
/// What is filled in may open a branch that needs more.
const MAX_ROUNDS: usize = 4;

/// A condition, and whether it is to hold.
type Goal<'c> = (&'c Condition, bool);

pub struct Solver<'a> {
    pub model: &'a Model,
    /// The keys that a template prints though they are empty, each where it does.
    needs: Vec<Need<'a>>,
    refusals: Vec<Watched<'a>>,
}

struct Need<'a> {
    key: &'a Key,
    is_required: bool,
    when: Watched<'a>,
}

/// A condition, with what could change its answer.
struct Watched<'a> {
    condition: &'a Condition,
    keys: Vec<&'a Key>,
}

impl<'a> Watched<'a> {
    fn new(condition: &'a Condition) -> Self {
        let keys = condition.atoms().into_iter().filter_map(|it| match it {
            Condition::Is(key, _) => Some(key),
            _ => None,
        });
        Self {
            condition,
            keys: keys.collect(),
        }
    }

    fn holds(&self, configuration: &Configuration, base: &Value) -> bool {
        let may_hold =
            configuration.len() == 0 || self.keys.iter().any(|it| configuration.touches(it));
        may_hold && self.condition.holds(configuration, base) == Some(true)
    }
}

impl<'a> Solver<'a> {
    pub fn new(model: &'a Model) -> Self {
        let (reading, none) = (&model.reading, Configuration::default());
        let mut needs = Vec::new();
        for (key, uses) in &reading.uses {
            let is_filled = *key == key.settable() && !is_missing(key.get(&model.base));
            for it in uses
                .iter()
                .filter(|it| !is_filled && it.site.guard != NEVER)
            {
                let is_required = it.role == Role::Required;
                let is_printed = matches!(
                    it.role,
                    Role::Printed | Role::Templated | Role::Indented | Role::Number
                );
                let (when, mut own) = (
                    Watched::new(&it.site.guard),
                    it.site.guard.atoms().into_iter(),
                );
                let is_tested = own
                    .any(|it| matches!(it, Condition::Is(tested, Test::Truthy) if tested == key));
                if is_required || is_printed && !is_tested && !when.holds(&none, &model.base) {
                    needs.push(Need {
                        key,
                        is_required,
                        when,
                    });
                }
            }
        }
        let refusals = reading.refusals.iter().map(|it| Watched::new(&it.guard));
        Self {
            model,
            needs,
            refusals: refusals.collect(),
        }
    }

    /// Adds to `start`, and changes none of its settings.
    pub fn solve(&self, goal: &Condition, start: &Configuration) -> Option<Configuration> {
        self.search(vec![(goal, true)], Vec::new(), start.clone(), &mut {
            MAX_GUESSES
        })
    }

    /// Steers around `fail`, and gives what `required` asks for. With `fills_all`, also what a
    /// template would print empty. `None` if the chart refuses it whatever is added.
    pub fn complete(
        &self,
        mut found: Configuration,
        goal: &Condition,
        fills_all: bool,
    ) -> Option<Configuration> {
        let base = &self.model.base;
        for _ in 0..MAX_ROUNDS {
            let before = found.clone();
            for need in self.needs.iter().filter(|it| it.is_required || fills_all) {
                if need.when.holds(&found, base)
                    && is_missing(found.value(need.key, base).as_deref())
                {
                    let mut filled = found.clone();
                    let is_set = self
                        .set(&mut filled, need.key, sample(self.model, need.key))
                        .is_some();
                    if is_set && goal.holds(&filled, base) != Some(false) {
                        found = filled;
                    }
                }
            }
            if let Some(refusal) = self.refusal_of(&found) {
                let goals = vec![(refusal, false), (goal, true)];
                found = self.search(goals, Vec::new(), found, &mut { MAX_GUESSES })?;
            }
            if found == before {
                break;
            }
        }
        self.refusal_of(&found).is_none().then_some(found)
    }

    /// The condition of a `fail` that it runs into.
    pub fn refusal_of(&self, configuration: &Configuration) -> Option<&'a Condition> {
        let mut refusals = self.refusals.iter();
        refusals
            .find(|it| it.holds(configuration, &self.model.base))
            .map(|it| it.condition)
    }

    /// `kept` are the tests that are met so far, and must stay so.
    fn search<'c>(
        &self,
        mut goals: Vec<Goal<'c>>,
        mut kept: Vec<Goal<'c>>,
        mut found: Configuration,
        guesses: &mut usize,
    ) -> Option<Configuration> {
        let (base, mut open) = (&self.model.base, Vec::new());
        while let Some(goal @ (condition, wanted)) = goals.pop() {
            match condition {
                Condition::Not(inner) => goals.push((inner, !wanted)),
                Condition::All(parts, _) if wanted => {
                    goals.extend(parts.iter().rev().map(|it| (it, true)))
                }
                Condition::All(..) => open.push(goal),
                _ => {
                    kept.push(goal);
                    if condition.holds(&found, base) == Some(!wanted) {
                        self.meet(condition, wanted, &mut found)?;
                        let is_met = |(it, wanted): &Goal| it.holds(&found, base) != Some(!wanted);
                        kept.iter().all(is_met).then_some(())?;
                    }
                }
            }
        }
        let Some((Condition::All(parts, _), _)) = open.pop() else {
            return Some(found);
        };
        // One part is to fail: best one that does already, and least one that cannot be told.
        let mut ways = Vec::from_iter(parts.iter().rev());
        ways.sort_by_cached_key(|it| it.holds(&found, base).map_or(2, u8::from));
        ways.into_iter().find_map(|part| {
            *guesses = guesses.checked_sub(1)?;
            let goals = open.iter().copied().chain([(part, false)]);
            self.search(goals.collect(), kept.clone(), found.clone(), guesses)
        })
    }

    fn meet(&self, atom: &Condition, wanted: bool, found: &mut Configuration) -> Option<()> {
        match atom {
            Condition::Under(circumstance) if wanted => found
                .circumstances
                .insert(circumstance.clone())
                .then_some(()),
            Condition::Is(key, test) if !found.settings.contains_key(key) => {
                let current = found.value(key, &self.model.base).map(|it| it.into_owned());
                self.set(
                    found,
                    key,
                    self.setting(key, test, wanted, current.unwrap_or_default()),
                )
            }
            _ => None,
        }
    }

    fn setting(&self, key: &Key, test: &Test, wanted: bool, current: Value) -> Setting {
        let (offered, typed) = (
            |it| Setting::new(it, Trust::Offered),
            |it| Setting::new(it, Trust::Type),
        );
        let sample = || sample(self.model, key);
        match (test, wanted, current) {
            (Test::Truthy | Test::Present, true, _) | (Test::Kind("invalid"), false, _) => sample(),
            (Test::Truthy | Test::Equals(_), false, Value::Bool(it)) => offered(json!(!it)),
            (Test::Truthy, _, Value::String(_)) => typed(json!("")),
            (Test::Truthy, _, Value::Number(_)) => typed(json!(0)),
            (Test::Truthy, _, Value::Array(_)) => typed(json!([])),
            (Test::Truthy | Test::Present, ..) | (Test::Kind("invalid"), ..) => {
                Setting::new(Value::Null, Trust::Guess)
            }
            (Test::Equals(Value::String(text)), true, current)
                if text == "true" || text == "false" =>
            {
                offered(if current.is_string() && current != "-" {
                    json!(text)
                } else {
                    json!(text == "true")
                })
            }
            (Test::Equals(value), true, _) if !is_truthy(value) && !value.is_boolean() => {
                typed(value.clone())
            }
            (Test::Equals(value), true, _) => offered(value.clone()),
            (Test::Equals(_), false, Value::Number(it)) => {
                offered(json!(it.as_i64().unwrap_or(1).saturating_add(1)))
            }
            (Test::Equals(_), false, current) if !is_truthy(&current) => sample(),
            (Test::Equals(value), ..) => self.other_choice(key, value),
            (Test::Above(limit), ..) => {
                offered(json!((*limit as i64).saturating_add(wanted.into())))
            }
            (Test::Kind(kind), _, current) => self.of_kind(key, wanted.then_some(kind), current),
        }
    }

    /// Of those that the chart compares the key with.
    fn other_choice(&self, key: &Key, not: &Value) -> Setting {
        let guards = self.model.reading.branches.values().flatten();
        let choice = guards
            .flat_map(|it| it.guard.atoms())
            .find_map(|atom| match atom {
                Condition::Is(own, Test::Equals(it))
                    if own == key && it != not && is_truthy(it) =>
                {
                    Some(it)
                }
                _ => None,
            });
        choice.map_or(Setting::new(mark(key), Trust::Guess), |it| {
            Setting::new(it.clone(), Trust::Offered)
        })
    }

    /// With no `kind`, any other than it has.
    fn of_kind(&self, key: &Key, kind: Option<&str>, current: Value) -> Setting {
        let own = match is_truthy(&current) {
            true => Setting::new(current.clone(), Trust::Type),
            false => sample(self.model, key),
        };
        let (is, mark) = (kind_of(&own.value, false), mark(key));
        match kind {
            _ if kind.map_or(is != kind_of(&current, false), |it| it == is) => own,
            Some("string") if is_collection(&own.value) && !key.is_item() => Setting::new(
                crate::yaml::to_yaml(&own.value).unwrap_or_default(),
                own.trust.min(Trust::Type),
            ),
            Some("int64") if is == "float64" => Setting {
                is_integer: true,
                ..own
            },
            Some("string") => Setting::new(mark, Trust::Guess),
            Some("bool") => Setting::new(true, Trust::Guess),
            Some("int64" | "float64") => Setting::new(2, Trust::Guess),
            Some("slice") => Setting::new(json!([mark]), Trust::Guess),
            _ => Setting::new(json!({"name": mark}), Trust::Guess),
        }
    }

    /// A key with an item is set in each entry of its list, which is made up if it has none.
    pub fn set(
        &self,
        configuration: &mut Configuration,
        key: &Key,
        setting: Setting,
    ) -> Option<()> {
        let (list, model) = (key.settable(), self.model);
        model
            .charts
            .all
            .iter()
            .all(|it| it.key != list)
            .then_some(())?;
        if list == *key {
            configuration.settings.insert(list, setting);
            return Some(());
        }
        let is_ranged = [Role::List, Role::Map]
            .iter()
            .any(|it| model.reading.has_role(&list, *it));
        let current = configuration
            .value(&list, &model.base)
            .filter(|it| is_truthy(it));
        let trust = configuration
            .settings
            .get(&list)
            .map_or(Trust::Type, |it| it.trust);
        let mut whole = current.map_or_else(
            || sample(model, &list),
            |it| Setting::new(it.into_owned(), trust),
        );
        let entries: Vec<&mut Value> = match &mut whole.value {
            Value::Array(items) if is_ranged => items.iter_mut().collect(),
            Value::Object(map) if is_ranged => map.values_mut().collect(),
            _ => return None,
        };
        let path: &[Segment] = &key.segments()[list.len() + 1..];
        for (index, entry) in entries.into_iter().enumerate() {
            nested(entry, path, &suffixed(&setting.value, &index.to_string()));
        }
        whole.trust = whole.trust.min(setting.trust);
        configuration.settings.insert(list, whole);
        Some(())
    }
}

/// As `required` sees it.
fn is_missing(value: Option<&Value>) -> bool {
    value.is_none_or(|it| it.is_null() || it == "")
}
