//! Where the reader is, and the notes that it takes of a symbol.

use std::collections::HashSet;

use serde_json::Value;

use super::condition::{ALWAYS, Condition, NEVER, Test, printed};
use super::programs::Programs;
use super::reading::{File, Reading, Role, Site, Use};
use super::symbol::{Dict, Filter, NIL, Symbol, always};
use crate::explore::chart::Charts;
use crate::explore::values::{Key, is_truthy};
use crate::finding::TemplateLine;

/// Dicts can hold themselves.
const MAX_NESTING: usize = 40;
const MAX_LOOKS: usize = 500;
/// A recursive helper would descend for ever.
const MAX_KEY_LEN: usize = 12;

type Line = (File, usize);

pub struct State<'a> {
    pub charts: &'a Charts,
    pub programs: &'a Programs,
    /// The defaults, under the user's own values.
    pub base: &'a Value,
    pub reading: Reading,
    pub dicts: Vec<Dict>,
    pub site: Site,
    /// The file that has the node being read, and its line.
    pub place: Line,
    /// Each node and each visit of a symbol takes one. With none left, all is unknown.
    pub fuel: usize,
    pub nesting: usize,
    pub looks: usize,
    pub noted: HashSet<(Key, Role, [Line; 2])>,
}

impl State<'_> {
    /// Runs `work` one level deeper, unless the reader is at a limit.
    pub fn descend<T>(&mut self, otherwise: T, work: impl FnOnce(&mut Self) -> T) -> T {
        if self.fuel == 0 || self.nesting >= MAX_NESTING {
            return otherwise;
        }
        (self.fuel, self.nesting) = (self.fuel - 1, self.nesting + 1);
        let result = work(self);
        self.nesting -= 1;
        result
    }

    /// The same for text, which shares its parts and may have far more than it took to make.
    pub fn look_into<T>(&mut self, otherwise: T, work: impl FnOnce(&mut Self) -> T) -> T {
        self.looks = if self.nesting == 0 { 0 } else { self.looks + 1 };
        if self.looks > MAX_LOOKS {
            return otherwise;
        }
        self.descend(otherwise, work)
    }

    pub fn when<T>(&mut self, condition: &Condition, work: impl FnOnce(&mut Self) -> T) -> T {
        let inner = self.site.guard.and(condition);
        let outer = std::mem::replace(&mut self.site.guard, inner);
        let result = work(self);
        self.site.guard = outer;
        result
    }

    pub fn new_dict(&mut self, dict: Dict) -> Symbol {
        self.dicts.push(dict);
        Symbol::Dict(self.dicts.len() - 1)
    }

    pub fn chart(&self) -> usize {
        self.charts.templates[self.site.file].chart
    }

    /// Notes that each key in `symbol` is used so.
    pub fn note(&mut self, symbol: &Symbol, role: Role) {
        self.descend((), |this| match symbol {
            Symbol::Key(key) => this.note_key(key, role),
            Symbol::Choice(parts) | Symbol::List(parts) => {
                for (condition, part) in parts.iter() {
                    this.when(condition, |this| this.note(part, role));
                }
            }
            Symbol::Dict(index) if role.reads_all_below() => {
                // Emptied meanwhile, in case it holds itself.
                let dict = std::mem::take(&mut this.dicts[*index]);
                let role = if role == Role::Dumped {
                    role
                } else {
                    Role::Other
                };
                (dict.fields.values().chain(&dict.merged)).for_each(|it| this.note(it, role));
                this.dicts[*index] = dict;
            }
            _ => {}
        });
    }

    pub fn note_key(&mut self, key: &Key, role: Role) {
        // A helper that nothing includes was given the context only in case it wants that.
        if self.site.guard == NEVER && self.is_values(key) {
            return;
        }
        let (site, (file, line)) = (self.site.clone(), self.place);
        let identity = (key.clone(), role, [(site.file, site.line), self.place]);
        // A way to it that can be taken is worth more than one that cannot.
        let is_new = match site.guard == NEVER {
            true => !self.reading.has_role(key, role),
            false => self.noted.insert(identity),
        };
        if is_new {
            let file = self.charts.templates[file].name.clone();
            let place = TemplateLine { file, line };
            let uses = self.reading.uses.entry(key.clone()).or_default();
            uses.push(Use { role, site, place });
        }
    }

    pub fn field(&mut self, of: &Symbol, name: &str) -> Symbol {
        self.descend(Symbol::Unknown, |this| match of {
            Symbol::Key(key) if name == "AsMap" || key.len() >= MAX_KEY_LEN => {
                this.note_key(key, Role::Tested);
                of.clone()
            }
            Symbol::Key(key) if name == "global" && this.is_values(key) => {
                Symbol::Key(Key::dotted(name))
            }
            Symbol::Key(key) if this.is_out_of_scope(key, name) => {
                this.note_key(key, Role::Other);
                // The key that was meant counts as read, so that the crash is the one finding.
                match name {
                    "Values" => Symbol::Key(this.charts.all[this.chart()].key.clone()),
                    _ => Symbol::Unknown,
                }
            }
            Symbol::Key(key) => Symbol::Key(key.field(name)),
            Symbol::Const(value) => value.get(name).cloned().map_or(NIL, Symbol::Const),
            Symbol::Choice(parts) => {
                let fields = parts
                    .iter()
                    .map(|(when, it)| (when.clone(), this.field(it, name)));
                Symbol::choice(Vec::from_iter(fields))
            }
            Symbol::Dict(index) => this.entry(*index, name),
            // Whatever has `Values` is a context.
            _ if name == "Values" => Symbol::Key(this.charts.all[this.chart()].key.clone()),
            Symbol::Opaque => Symbol::Opaque,
            _ => Symbol::Unknown,
        })
    }

    /// Inside `with` or `range`, a template may go on as if the dot had not moved. Such a field
    /// says nothing of the value's form.
    fn is_out_of_scope(&self, key: &Key, name: &str) -> bool {
        let is_of_the_context = [
            "Values",
            "Release",
            "Chart",
            "Capabilities",
            "Template",
            "Files",
        ]
        .contains(&name);
        let is_offered = |it: Key| {
            it.get(self.base)
                .or(self.charts.comments.example(&it))
                .is_some()
        };
        (is_of_the_context || name == key.name() && !key.is_item()) && !is_offered(key.field(name))
    }

    /// Whether it is all the values of a chart.
    pub fn is_values(&self, key: &Key) -> bool {
        self.charts.all.iter().any(|it| it.key == *key)
    }

    fn entry(&mut self, index: usize, name: &str) -> Symbol {
        let own = self.dicts[index].fields.get(name).cloned();
        let merged = std::mem::take(&mut self.dicts[index].merged);
        let mut found = Vec::from_iter(
            own.into_iter()
                .chain(merged.iter().map(|it| self.field(it, name))),
        );
        self.dicts[index].merged = merged;
        found.retain(|it| !matches!(it, Symbol::Const(Value::Null)));
        match found.is_empty() && self.dicts[index].is_builtin {
            true => Symbol::Opaque,
            false => Symbol::choice(always(found)),
        }
    }

    /// The name and the value of what `range` gets, each time that it may run.
    pub fn entries(&mut self, of: &Symbol, is_map: bool) -> Vec<(Condition, Symbol, Symbol)> {
        let unknown = || vec![(Condition::Unknown, Symbol::Unknown, Symbol::Unknown)];
        self.descend(unknown(), |this| match of {
            Symbol::Key(key) => {
                this.note_key(key, if is_map { Role::Map } else { Role::List });
                let is_filled = Condition::Is(key.clone(), Test::Truthy);
                vec![(is_filled, Symbol::Unknown, Symbol::Key(key.item()))]
            }
            Symbol::List(parts) => {
                let entry =
                    |(when, it): &(Condition, Symbol)| (when.clone(), Symbol::Unknown, it.clone());
                parts.iter().map(entry).collect()
            }
            Symbol::Choice(parts) => {
                let mut all = Vec::new();
                for (outer, part) in parts.iter() {
                    let inner = this.when(outer, |this| this.entries(part, is_map));
                    all.extend(
                        inner
                            .into_iter()
                            .map(|(when, name, it)| (outer.and(&when), name, it)),
                    );
                }
                all
            }
            Symbol::Dict(index) => {
                let dict = std::mem::take(&mut this.dicts[*index]);
                let own = dict.fields.iter();
                let mut all = Vec::from_iter(
                    own.map(|(name, it)| (ALWAYS, Symbol::text(&**name), it.clone())),
                );
                all.extend(dict.merged.iter().flat_map(|it| this.entries(it, true)));
                this.dicts[*index] = dict;
                all
            }
            Symbol::Const(Value::Null) => Vec::new(),
            _ => unknown(),
        })
    }

    pub fn truthy(&mut self, symbol: &Symbol) -> Condition {
        self.test(symbol, &Test::Truthy)
    }

    pub fn test(&mut self, symbol: &Symbol, test: &Test) -> Condition {
        let is_truthy = *test == Test::Truthy;
        self.look_into(Condition::Unknown, |this| match symbol {
            Symbol::Const(Value::Null) => Condition::Known(test.passes(None, false)),
            Symbol::Const(value) => Condition::Known(test.passes(Some(value), value.is_i64())),
            Symbol::Key(key) => {
                this.note_key(key, Role::Tested);
                Condition::Is(key.clone(), test.clone())
            }
            Symbol::Bool(condition) => match test {
                Test::Truthy => condition.clone(),
                Test::Equals(value) if printed(value) == "true" => condition.clone(),
                Test::Equals(value) if printed(value) == "false" => condition.not(),
                _ => Condition::Unknown,
            },
            Symbol::Choice(parts) => this.any_part(parts, test),
            Symbol::Text(parts) => this.test_text(parts, test),
            Symbol::List(parts) if is_truthy => Condition::any(parts.iter().map(|it| it.0.clone())),
            Symbol::List(_) if matches!(test, Test::Kind(_)) => {
                Condition::Known(*test == Test::Kind("slice"))
            }
            Symbol::Dict(_) if matches!(test, Test::Kind(_)) => {
                Condition::Known(*test == Test::Kind("map"))
            }
            Symbol::Dict(index) if is_truthy => {
                let dict = std::mem::take(&mut this.dicts[*index]);
                let own = dict.fields.values().flat_map(Symbol::alternatives);
                let own = own.filter(|(_, it)| !matches!(it, Symbol::Const(Value::Null)));
                let mut ways = Vec::from_iter(own.map(|(when, _)| when));
                ways.extend(dict.merged.iter().map(|it| this.truthy(it)));
                this.dicts[*index] = dict;
                Condition::any(ways)
            }
            Symbol::Filtered(filter, inner) => this.test_filtered(*filter, inner, test),
            Symbol::Opaque | Symbol::Files(_) | Symbol::ApiVersions if is_truthy => ALWAYS,
            Symbol::Unknown => Condition::Unknown,
            _ if *test == Test::Present => ALWAYS,
            _ => Condition::Unknown,
        })
    }

    fn any_part(&mut self, parts: &[(Condition, Symbol)], test: &Test) -> Condition {
        let mut ways = Vec::new();
        for (condition, part) in parts {
            ways.push(condition.and(&self.when(condition, |this| this.test(part, test))));
        }
        Condition::any(ways)
    }

    /// What a helper returns is mostly one of its parts, with space around it.
    fn test_text(&mut self, parts: &[(Condition, Symbol)], test: &Test) -> Condition {
        let trimmed = |(when, it): &(Condition, Symbol)| match it.as_str() {
            Some(text) => (when.clone(), Symbol::text(text.trim())),
            None => (when.clone(), it.clone()),
        };
        let parts = Vec::from_iter(parts.iter().filter(|it| !it.1.is_blank()).map(trimmed));
        match test {
            Test::Equals(value) if !is_truthy(value) && value.is_string() => {
                self.any_part(&parts, &Test::Truthy).not()
            }
            Test::Truthy | Test::Equals(_) | Test::Above(_) => self.any_part(&parts, test),
            Test::Kind(kind) => Condition::Known(*kind == "string"),
            Test::Present => ALWAYS,
        }
    }

    fn test_filtered(&mut self, filter: Filter, inner: &Symbol, test: &Test) -> Condition {
        match (filter, test) {
            (Filter::Kind, Test::Equals(name)) => match kind_named(&printed(name)) {
                Some(kind) => self.test(inner, &Test::Kind(kind)),
                None => Condition::Unknown,
            },
            (Filter::Length, Test::Above(0.0)) => self.truthy(inner),
            (Filter::Length, Test::Equals(count)) if *count == 0 => self.truthy(inner).not(),
            (Filter::Convert, Test::Equals(_) | Test::Above(_)) => self.test(inner, test),
            (Filter::Kind, _) => Condition::Unknown,
            (_, Test::Truthy) => self.truthy(inner),
            _ => Condition::Unknown,
        }
    }
}

/// By the name of a kind or of a type.
pub fn kind_named(name: &str) -> Option<&'static str> {
    let kinds = [
        "invalid", "bool", "int64", "float64", "string", "slice", "map",
    ];
    match name {
        "<nil>" => Some("invalid"),
        _ if name.starts_with("[]") => Some("slice"),
        _ if name.starts_with("map[") => Some("map"),
        _ => kinds.into_iter().find(|it| *it == name),
    }
}
