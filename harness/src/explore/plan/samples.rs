//! Makes up a value for a key, of the kind that the chart offers.

use std::collections::BTreeSet;
use std::mem::discriminant;

use regex::regex;
use serde_json::{Map, Value, json};

use super::conventions::marks;
use super::conventions::{conventional, mark};
use crate::explore::model::Model;
use crate::explore::reader::Role;
use crate::explore::values::{Key, Segment, Setting, Trust, is_collection, is_truthy, strings};

/// What the templates do with a key.
struct Usage<'a> {
    model: &'a Model,
    key: &'a Key,
    mark: String,
    /// The fields that they read of it, and of its items.
    fields: BTreeSet<&'a str>,
    item_fields: BTreeSet<&'a str>,
}

/// One that differs from what the key has. `None` where that would tell nothing new.
pub fn changed_sample(model: &Model, key: &Key) -> Option<Setting> {
    let usage = Usage::of(model, key);
    let Some(own) = key.get(&model.base).filter(|it| is_truthy(it)) else {
        return Some(usage.sample());
    };
    let is_name = regex!(r"(?i)(name|namespace|registry|class|override)$").is_match(key.name());
    match own {
        Value::Bool(_) => Some(Setting::new(false, Trust::Offered)),
        Value::Number(it) => {
            // A port's neighbour is often taken.
            let step = if it.as_i64()? > 1000 { 17 } else { 1 };
            Some(Setting::new(
                it.as_i64()?.checked_add(step)?,
                Trust::Offered,
            ))
        }
        Value::String(text) if is_name && !text.contains("{{") => Some(usage.text()),
        Value::String(_) if key.name().to_lowercase().ends_with("schedule") => usage
            .convention()
            .map(|it| Setting::new(it, Trust::Offered)),
        Value::Array(items) if items.len() == 1 => usage.with_second(&items[0]),
        Value::Object(map) if map.values().all(Value::is_string) => {
            let is_free = regex!(r"(?i)(annotations|labels|nodeselector)$").is_match(key.name());
            is_free.then(|| usage.sample())
        }
        _ => None,
    }
}

/// One that `if` takes for true, for a key that has none.
pub fn sample(model: &Model, key: &Key) -> Setting {
    Usage::of(model, key).sample()
}

impl<'a> Usage<'a> {
    fn of(model: &'a Model, key: &'a Key) -> Self {
        let (mut fields, mut item_fields) = (BTreeSet::new(), BTreeSet::new());
        for (below, _) in model.reading.uses_within(key) {
            match &below.segments()[key.len()..] {
                [Segment::Field(name), ..] => fields.insert(&**name),
                [Segment::Item, Segment::Field(name), ..] => item_fields.insert(&**name),
                _ => false,
            };
        }
        let mark = mark(key);
        Self {
            model,
            key,
            mark,
            fields,
            item_fields,
        }
    }

    fn is(&self, role: Role) -> bool {
        self.model.reading.has_role(self.key, role)
    }

    fn items_are(&self, role: Role) -> bool {
        self.model.reading.has_role(&self.key.item(), role)
    }

    fn is_ranged(&self) -> bool {
        self.is(Role::List) || self.is(Role::Map)
    }

    /// Its default, or else an empty value of the type that its schema names.
    fn declared(&self) -> Option<Value> {
        let own = self
            .key
            .get(&self.model.charts.defaults)
            .filter(|it| !it.is_null());
        let (chart, path) = self.model.charts.owner_of(self.key);
        own.cloned().or_else(|| chart.schema.empty_value(path))
    }

    fn sample(&self) -> Setting {
        let mut found = self.likeliest();
        // A helper that serves several maps asks each for fields that only some can have.
        let is_offered =
            self.declared().is_some() || self.model.charts.comments.example(self.key).is_some();
        let is_entry =
            !self.key.is_item() && self.model.reading.has_role(&self.key.parent(), Role::Map);
        if !is_offered && (is_entry || self.model.reading.is_passed_through(self.key)) {
            found.trust = Trust::Guess;
        }
        found
    }

    fn likeliest(&self) -> Setting {
        let declared = self.declared();
        if let Some(Value::Bool(_)) = declared {
            return Setting::new(true, Trust::Offered);
        }
        // These stand for another cluster, on which the chart may well fail.
        if self.is(Role::Version)
            || self.key.to_string().to_lowercase().contains("apiversion") && self.fields.is_empty()
        {
            return Setting::new("1.34.0", Trust::Guess);
        }
        let example = self.example();
        let convention = self
            .convention()
            .filter(|it| !self.contradicts(it, example.as_ref()));
        let expected = example.as_ref().or(declared.as_ref());
        let is_of_its_type = |it: &Value| expected.is_none_or(|own| is_alike(own, it));
        // Many a chart has `{}` for a list that it only dumps.
        let overrules = |it: &Value| {
            example.is_none()
                && self.is(Role::Dumped)
                && is_collection(it)
                && declared.as_ref().is_some_and(|it| {
                    it == "" || is_collection(it) && self.lands_as(it) == Some(false)
                })
        };
        let takes_yaml = expected.map_or(!self.is(Role::Dumped), Value::is_string)
            && !self.is_ranged()
            && takes_yaml(self.model, self.key);
        if let Some(value) = convention {
            if takes_yaml && is_collection(&value) && example.is_none() {
                return Setting::new(
                    crate::yaml::to_yaml(&value).unwrap_or_default(),
                    Trust::Offered,
                );
            }
            let is_number_for_text =
                value.is_number() && declared == Some("".into()) && example.is_none();
            if (is_of_its_type(&value) || is_number_for_text) && self.fits(&value) {
                return Setting::new(value, Trust::Offered);
            }
            if overrules(&value) && self.fits(&value) {
                return Setting::new(value, Trust::Offered);
            }
        }
        if let Some(example) = example {
            return Setting::new(example, Trust::Example);
        }
        self.made_up(declared)
    }

    fn example(&self) -> Option<Value> {
        let (charts, key) = (&self.model.charts, self.key);
        let (chart, path) = charts.owner_of(key);
        let is_neighbour = |name: &String| {
            let neighbour = key.parent().field(name);
            self.model.reading.uses_within(&neighbour).next().is_some()
        };
        let trailing = charts.comments.trailing.get(key).filter(|it| {
            key.get(&charts.defaults).is_some_and(Value::is_object)
                && !it.as_object().is_some_and(|it| it.keys().any(is_neighbour))
        });
        let written = charts.comments.example(key).into_iter().chain(trailing);
        let mut all = written.chain(chart.schema.suggestions(path));
        // One with blanks is for the user to fill in.
        all.find(|it| is_truthy(it) && !strings(it).contains(&"") && self.fits(it))
            .cloned()
    }

    fn convention(&self) -> Option<Value> {
        let by_name = || conventional(&self.key.to_string(), &self.mark);
        let (by_field, landing) = (
            self.landing_convention(),
            self.model.reading.landings.get(self.key),
        );
        match by_field {
            // A field tells more of a scalar than the name that a chart gave it.
            Some(value)
                if !is_collection(&value)
                    || landing.is_some_and(|it| it.field == "matchLabels") =>
            {
                Some(value)
            }
            other => by_name().or(other),
        }
    }

    /// A name may mean something else in this chart, as `extraResources` does in a role.
    fn contradicts(&self, convention: &Value, example: Option<&Value>) -> bool {
        let Some(entry) = convention.get(0).and_then(Value::as_object) else {
            return false;
        };
        let shown = example.and_then(|it| it.get(0));
        let landings =
            [self.key.clone(), self.key.item()].map(|it| self.model.reading.landings.get(&it));
        let is_in_a_field = landings
            .into_iter()
            .flatten()
            .any(|it| !it.field.is_empty() && it.field != "items");
        entry.contains_key("kind") && is_in_a_field
            || shown.is_some_and(|it| entry.keys().all(|name| it.get(name).is_none()))
    }

    fn landing_convention(&self) -> Option<Value> {
        let landing = self
            .model
            .reading
            .landings
            .get(self.key)
            .filter(|it| !it.is_in_text)?;
        let value = conventional(&landing.field, &self.mark)?;
        (landing.is_inline || is_collection(&value))
            .then_some(value)
            .filter(|_| !self.key.is_item())
    }

    fn lands_as(&self, value: &Value) -> Option<bool> {
        self.landing_convention().map(|it| is_alike(&it, value))
    }

    /// Whether the templates can do with it what they do with the key.
    fn fits(&self, value: &Value) -> bool {
        let has_any =
            |of: &Value, fields: &BTreeSet<&str>| fields.iter().any(|it| of.get(it).is_some());
        let is_dumped = self.is(Role::Dumped) || self.items_are(Role::Dumped);
        let is_text = [Role::Printed, Role::Indented, Role::Templated]
            .iter()
            .any(|it| self.is(*it));
        let entry = Segment::follow(&[Segment::Item], value);
        let entries_fit = entry.is_some_and(|entry| match entry {
            _ if self.items_are(Role::Dumped) => true,
            Value::Object(_) => has_any(entry, &self.item_fields),
            _ => self.item_fields.is_empty() || self.items_are(Role::Printed),
        });
        // With no default to say otherwise, it is what the field that it goes into is.
        let is_list = || match self.declared() {
            Some(own) => own.is_array(),
            None => {
                self.lands_as(value) == Some(true)
                    && !self.is(Role::Templated)
                    && !self.is(Role::Indented)
            }
        };
        match value {
            Value::Array(_) if self.is_ranged() => entries_fit,
            Value::Array(_) if self.items_are(Role::Printed) => entries_fit,
            Value::Array(_) => self.fields.is_empty() && (is_dumped || !is_text || is_list()),
            Value::Object(_) if self.is_ranged() => entries_fit || is_dumped,
            Value::Object(_) => is_dumped || has_any(value, &self.fields) || self.is(Role::Other),
            _ => self.fields.is_empty() && (!self.is_ranged() || self.is(Role::Printed)),
        }
    }

    fn made_up(&self, declared: Option<Value>) -> Setting {
        let is_scalar = [Role::Printed, Role::Templated, Role::Indented].map(|it| self.is(it));
        let (mark, trust) = (
            &self.mark,
            if declared.is_some() {
                Trust::Type
            } else {
                Trust::Guess
            },
        );
        match declared {
            Some(Value::Number(_)) => Setting::new(2, Trust::Type),
            Some(Value::String(_)) if !self.is_ranged() => self.text(),
            Some(Value::Array(_)) => self.collection(true),
            Some(Value::Object(_)) if self.is_ranged() => self.collection(false),
            _ if self.is_ranged() => self.collection(!self.is(Role::Map)),
            _ if !self.fields.is_empty() => self.structure(),
            Some(_) => Setting::new(
                json!({format!("{mark}a"): mark, format!("{mark}b"): mark}),
                trust,
            ),
            None if self.is(Role::Number) => Setting::new(2, Trust::Type),
            None if is_scalar.contains(&true) && !self.is(Role::Dumped) => self.text(),
            // Whatever it is meant to be, a map must give YAML there.
            None if self.is(Role::Dumped) => {
                let landing = self.model.reading.landings.get(self.key);
                let trust = if landing.is_some_and(|it| it.is_first && !it.is_inline) {
                    Trust::Type
                } else {
                    trust
                };
                Setting::new(
                    json!({format!("{mark}a"): mark, format!("{mark}b"): mark}),
                    trust,
                )
            }
            None if self.is(Role::Other) || self.is(Role::Required) => Setting::new(&**mark, trust),
            None => Setting::new(true, Trust::Type),
        }
    }

    fn text(&self) -> Setting {
        let (mark, landing) = (&self.mark, self.model.reading.landings.get(self.key));
        let is_block = self.is(Role::Indented) || landing.is_some_and(|it| !it.is_inline);
        match landing {
            _ if self.model.reading.within_lines.contains(self.key) && !self.is(Role::Dumped) => {
                Setting::new(&**mark, Trust::Type)
            }
            Some(it) if is_block && it.is_in_text => {
                Setting::new(format!("{mark}a\n{mark}b"), Trust::Type)
            }
            // It is YAML of a form that is not known.
            _ if is_block || landing.is_none() && self.is(Role::Dumped) => {
                Setting::new(format!("{mark}: {mark}"), Trust::Guess)
            }
            _ => Setting::new(&**mark, Trust::Type),
        }
    }

    /// With one field. The others that it cannot do without are filled in later.
    fn structure(&self) -> Setting {
        let first = ["enabled", "name"]
            .into_iter()
            .find(|it| self.fields.contains(it));
        let name = first.or(self.fields.first().copied()).unwrap_or_default();
        let inner = sample(self.model, &self.key.field(name));
        Setting::new(json!({name: inner.value}), inner.trust.min(Trust::Type))
    }

    fn collection(&self, is_list: bool) -> Setting {
        let item = self.key.item();
        let Setting {
            value, mut trust, ..
        } = match self.is_ranged() {
            true => Usage::of(self.model, &item).entry(),
            // What the entries of a dumped list are like makes no difference to its indentation.
            false if self.is(Role::Dumped) || !self.is(Role::Printed) && !self.is(Role::Other) => {
                Setting::new(json!({"name": self.mark}), Trust::Type)
            }
            false => Setting::new(&*self.mark, Trust::Guess),
        };
        let [first, second] = ["a", "b"].map(|it| suffixed(&value, it));
        trust = trust.min(Trust::Type);
        let entries = [("a", first), ("b", second)];
        let value = match is_list {
            true => Value::from_iter(entries.map(|it| it.1)),
            false => {
                Map::from_iter(entries.map(|(end, it)| (format!("{}{end}", self.mark), it))).into()
            }
        };
        Setting::new(value, trust)
    }

    fn entry(&self) -> Setting {
        match self.fields.is_empty() && !self.is_ranged() && !self.is(Role::Dumped) {
            true => self.text(),
            false => self.made_up(None),
        }
    }

    fn with_second(&self, first: &Value) -> Option<Setting> {
        let mut second = first.clone();
        let name = match &mut second {
            Value::Object(map) => map.get_mut("host")?,
            _ => return None,
        };
        *name = format!("{}.example.com", self.mark).into();
        Some(Setting::new(json!([first, second]), Trust::Type))
    }
}

/// Whether a template prints the key's text as lines of a manifest.
pub fn takes_yaml(model: &Model, key: &Key) -> bool {
    let is_text = [Role::Indented, Role::Templated]
        .iter()
        .any(|it| model.reading.has_role(key, *it));
    is_text
        && model
            .reading
            .landings
            .get(key)
            .is_some_and(|it| !it.is_inline)
}

/// The same with other marks, so that two entries do not collide.
pub fn suffixed(value: &Value, suffix: &str) -> Value {
    let text = value.to_string();
    let text = marks().replace_all(&text, format!("${{0}}{suffix}"));
    serde_json::from_str(&text).unwrap_or_default()
}

fn is_alike(a: &Value, b: &Value) -> bool {
    discriminant(a) == discriminant(b)
}
