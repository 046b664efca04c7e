//! That a key changes nothing, and how Helm is asked whether that is so.

use std::collections::BTreeSet;

use indexmap::IndexMap;
use serde_json::{Value, json};

use super::spelling::nearest;
use crate::explore::confirm::Confirmation;
use crate::explore::model::Model;
use crate::explore::plan::{mark, sample};
use crate::explore::render::{Batches, Rendering, Schemas};
use crate::explore::request::ExploreError;
use crate::explore::values::{Configuration, Key, Setting, Trust, is_truthy};
use crate::finding::options::{IgnoredKey, Why};
use crate::kube::{Id, differences};

/// That a render is the same with `changed` as without it.
#[derive(Clone)]
pub struct Claim {
    pub key: Key,
    pub why: Why,
    /// What both renders have.
    pub context: Configuration,
    pub changed: Configuration,
}

impl Claim {
    pub fn unread(key: Key, changed: Configuration, model: &Model) -> Self {
        let why = Why::Unread(nearest(&key, model).map(|it| it.to_string()));
        Self {
            key,
            why,
            context: Configuration::default(),
            changed,
        }
    }

    /// That nothing reads the key, whatever was meant.
    pub fn of_no_use(key: Key, setting: Setting) -> Self {
        Self {
            changed: Configuration::of(&key, setting),
            key,
            why: Why::Unread(None),
            context: Configuration::default(),
        }
    }

    /// Without the change, and with it.
    pub fn pair(&self) -> [Configuration; 2] {
        Self::pair_of(std::slice::from_ref(self))
    }

    /// They all have the same context.
    fn pair_of(claims: &[Self]) -> [Configuration; 2] {
        let mut changed = claims[0].context.clone();
        changed
            .settings
            .extend(claims.iter().flat_map(|it| it.changed.settings.clone()));
        [claims[0].context.clone(), changed]
    }

    pub fn violation(&self, worked_in: Option<String>) -> (Id, IgnoredKey) {
        let (key, why) = (self.key.to_string(), self.why.clone());
        (
            self.key.id(),
            IgnoredKey {
                key,
                why,
                worked_in,
            },
        )
    }
}

/// Than its default.
pub fn another_value(key: &Key, model: &Model) -> Setting {
    match key.get(&model.charts.defaults) {
        Some(default) if is_truthy(default) || default.is_boolean() => other_than(default, key),
        _ => sample(model, key),
    }
}

/// A value of the same type.
pub fn other_than(value: &Value, key: &Key) -> Setting {
    let other = match value {
        Value::Bool(it) => (!it).into(),
        Value::Number(it) => it.as_i64().unwrap_or(1).saturating_add(1).into(),
        Value::Array(items) if !items.is_empty() => json!([]),
        Value::Array(_) => json!([mark(key)]),
        Value::Object(_) => json!({mark(key): mark(key)}),
        _ => mark(key).into(),
    };
    Setting::new(other, Trust::Guess)
}

/// What plain Helm made of some claims. One with which it does not render is in none of these.
#[derive(Default)]
pub struct Sifted {
    pub upheld: Vec<Claim>,
    pub refuted: Vec<Claim>,
    pub untried: Vec<Claim>,
}

impl Confirmation<'_, '_> {
    /// Those that plain Helm bears out.
    pub(super) fn uphold(&mut self, claims: Vec<Claim>) -> Result<Vec<Claim>, ExploreError> {
        let claims = screened(claims, &mut self.trials.new)?;
        let Sifted {
            mut upheld,
            untried,
            ..
        } = self.sift(claims)?;
        self.untried.extend(untried.into_iter().map(|it| it.key));
        // One with a near spelling is the surest to be a slip.
        upheld.sort_by_key(|it| (it.why == Why::Unread(None), it.key.clone()));
        Ok(upheld)
    }

    /// Claims with one context are tried at once, and halved if that fails.
    pub fn sift(&mut self, claims: Vec<Claim>) -> Result<Sifted, ExploreError> {
        let mut groups = IndexMap::<_, Vec<_>>::new();
        for claim in claims {
            groups.entry(claim.context.clone()).or_default().push(claim);
        }
        let (mut open, mut sifted) = (Vec::from_iter(groups.into_values()), Sifted::default());
        while !open.is_empty() {
            self.replay_new(open.iter().flat_map(|it| Claim::pair_of(it)).collect())?;
            for mut all in std::mem::take(&mut open) {
                let [without, with] = Claim::pair_of(&all);
                match self.renders_alike(&without, &with)? {
                    Some(true) => sifted.upheld.extend(all),
                    _ if matches!(self.new.get(&with), Rendering::Untried) => {
                        sifted.untried.extend(all)
                    }
                    _ if all.len() > 1 => open.extend([all.split_off(all.len() / 2), all]),
                    Some(false) => sifted.refuted.extend(all),
                    None => {}
                }
            }
        }
        Ok(sifted)
    }

    /// Those that plain Helm shows to be false.
    pub(super) fn refute(&mut self, claims: Vec<Claim>) -> Result<Vec<Claim>, ExploreError> {
        self.replay_new(claims.iter().flat_map(Claim::pair).collect())?;
        let mut refuted = Vec::new();
        for claim in claims {
            let [without, with] = claim.pair();
            if self.renders_alike(&without, &with)? == Some(false) {
                refuted.push(claim);
            }
        }
        Ok(refuted)
    }

    /// But for what is generated anew each time. `None` if one of them does not render.
    fn renders_alike(
        &self,
        a: &Configuration,
        b: &Configuration,
    ) -> Result<Option<bool>, ExploreError> {
        let (first, second, trials) = (self.new.get(a), self.new.get(b), &self.trials);
        if !first.is_whole() || !second.is_whole() {
            return Ok(None);
        }
        let changed = differing_fields(first, second);
        if changed.is_empty() {
            return Ok(Some(true));
        }
        let again = trials
            .target()
            .replay(a, &trials.kubernetes, Schemas::LeftOut, trials.helm)?;
        Ok(again
            .is_whole()
            .then(|| changed.is_subset(&differing_fields(first, &again))))
    }
}

fn screened(mut claims: Vec<Claim>, batches: &mut Batches) -> Result<Vec<Claim>, ExploreError> {
    batches.render(&Vec::from_iter(claims.iter().flat_map(Claim::pair)))?;
    claims.retain(|claim| {
        let [without, with] = claim.pair();
        batches.renders_alike(&without, &with) == Some(true)
    });
    Ok(claims)
}

/// Objects are paired by their order, since a name too may be generated.
fn differing_fields(a: &Rendering, b: &Rendering) -> BTreeSet<(usize, String)> {
    let mut found = BTreeSet::new();
    for (index, ((_, own), (_, theirs))) in a.objects().zip(b.objects()).enumerate() {
        found.extend(
            differences(&own.body, &theirs.body)
                .iter()
                .map(|it| (index, it.path())),
        );
    }
    let counts = [a, b].map(|it| it.objects().count());
    found.extend((counts[0] != counts[1]).then(|| (counts[1], String::new())));
    found
}
