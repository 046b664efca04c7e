//! The defaults that have changed, where that changes a render.

use std::collections::BTreeSet;

use regex::regex;
use serde_json::Value;

use super::broken::{BrokenKey, Fate};
use super::effect::Effect;
use super::keys::is_used;
use super::side::{Change, Side};
use crate::explore::model::Model;
use crate::explore::request::ExploreError;
use crate::explore::values::{Key, Setting, Trust, is_truthy, leaves};
use crate::kube::{ImageRef, text};
use crate::manifest::versions::majors_crossed;

pub struct ChangedDefault {
    pub key: Key,
    /// Null for none.
    pub old: Value,
    pub new: Value,
    /// The image that the old default gives now, if that has something in front of its registry.
    pub garbled_image: Option<String>,
}

pub fn changed_defaults(
    old: &Model,
    new: &mut Side,
    broken: &[BrokenKey],
) -> Result<Vec<ChangedDefault>, ExploreError> {
    let (models, root) = ([old, new.model()], Key::default());
    let all = models
        .iter()
        .flat_map(|it| leaves(&root, &it.charts.defaults));
    let default =
        |key: &Key, model: &Model| key.get(&model.charts.defaults).cloned().unwrap_or_default();
    let changes = BTreeSet::from_iter(all.map(|it| it.0))
        .into_iter()
        .filter_map(|key| {
            let [was, is] = models.map(|it| default(&key, it));
            // A map that has gained or lost its entries is told by those.
            let is_filled_map = [&was, &is].iter().any(|it| it.is_object() && is_truthy(it));
            let is_same = was == is || is_empty(&was) && is_empty(&is);
            let is_changed = !(is_same || is_filled_map || is_routine_bump(&key, &was, &is));
            let is_kept =
                || is_in_both(&key, models) && broken.iter().all(|it| !it.key.overlaps(&key));
            let setting = |it| Setting::new(it, Trust::Offered);
            (is_changed && is_kept()).then(|| Change {
                from: Some(setting(is)),
                to: setting(was),
                key,
            })
        });
    let changes = Vec::from_iter(changes);
    let trials = new.try_all(&changes)?;
    let changed =
        changes
            .into_iter()
            .zip(trials)
            .filter_map(|(Change { key, from, to }, trial)| {
                let (old, new) = (to.value, from?.value);
                let has_effect = match trial.effect {
                    Effect::Lands(_) => true,
                    Effect::None => false,
                    // It may only miss a key that it has always had.
                    Effect::Breaks => is_truthy(&old),
                    Effect::Unknown => {
                        is_used(&key, models[1]) && (is_truthy(&old) || is_truthy(&new))
                    }
                };
                // The images of the package's own render have a note of their own.
                let is_told = is_a_version(&key)
                    && trial.pair[1].len() == 1
                    && old.is_string()
                    && is_major(&old, &new);
                let has_registry = old
                    .as_str()
                    .filter(|it| regex!(r"^[\w-]+\.[\w.-]+/").is_match(it));
                let mut images = trial.effect.landing().into_iter().flat_map(|it| &it.images);
                let garbled_image = has_registry
                    .and_then(|old| images.find(|it| it.find(old) > Some(0)))
                    .cloned();
                (has_effect && !is_told).then_some(ChangedDefault {
                    key,
                    old,
                    new,
                    garbled_image,
                })
            });
    Ok(changed.collect())
}

/// A key that is new has no default that changed, unless it is an entry of a map that is passed on.
fn is_in_both(key: &Key, models: [&Model; 2]) -> bool {
    match models.map(|it| is_used(key, it)) {
        [false, false] => {
            models.iter().all(|it| it.reading.is_passed_through(key))
                || models
                    .iter()
                    .all(|it| it.reading.is_read(key) && key.get(&it.charts.defaults).is_some())
        }
        [was, is] => was && is,
    }
}

fn is_empty(value: &Value) -> bool {
    !is_truthy(value) && !value.is_boolean() && !value.is_number()
}

fn is_a_version(key: &Key) -> bool {
    regex!("(?i)(image|tag|version|release|sha|sha256|plugins)$|digest").is_match(key.name())
}

fn is_major(old: &Value, new: &Value) -> bool {
    let [old, new] = [old, new].map(|it| it.as_str().and_then(|it| it.rsplit(':').next()));
    old.zip(new)
        .is_some_and(|(old, new)| majors_crossed(old, new).is_some())
}

/// Nearly every release has newer images. `docker.io/` in front of a name changes nothing either.
fn is_routine_bump(key: &Key, old: &Value, new: &Value) -> bool {
    let [was, is] = [old, new].map(|it| {
        regex!(r#"[\w.-]*\d[\w.-]*"#)
            .replace_all(&it.to_string(), "")
            .into_owned()
    });
    let is_image = regex!("(?i)(image|repository)$").is_match(key.name());
    is_a_version(key) && was == is && !is_major(old, new)
        || is_image && old.is_string() && ImageRef::new(text(old)) == ImageRef::new(text(new))
}

/// A key may have got another default with its new name.
pub fn of_renamed(models: [&Model; 2], broken: &[BrokenKey]) -> Vec<ChangedDefault> {
    let mut found = Vec::new();
    for it in broken {
        let Fate::Renamed(other) = &it.fate else {
            continue;
        };
        let default = other
            .get(&models[1].charts.defaults)
            .filter(|_| other.is_settable());
        for (key, new) in default.map(|it| leaves(other, it)).unwrap_or_default() {
            let old = it
                .key
                .join(&key.segments()[other.len()..])
                .get(&models[0].charts.defaults);
            let old =
                old.filter(|old| *old != new && !is_empty(old) && !is_routine_bump(&key, old, new));
            found.extend(old.map(|old| ChangedDefault {
                key,
                old: old.clone(),
                new: new.clone(),
                garbled_image: None,
            }));
        }
    }
    found
}
