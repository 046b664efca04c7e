//! Functions on maps and lists.

use serde_json::Value;

use crate::explore::reader::condition::{ALWAYS, Condition, Test};
use crate::explore::reader::reading::Role;
use crate::explore::reader::state::State;
use crate::explore::reader::symbol::{Dict, Filter, NIL, Symbol, always};

/// `concat` could double a list with each call.
const MAX_ITEMS: usize = 200;

impl State<'_> {
    pub(super) fn index(&mut self, of: &Symbol, by: &Symbol) -> Symbol {
        let mut found = Vec::new();
        for (condition, by) in by.alternatives() {
            let entry = match (of, &by) {
                (_, Symbol::Const(Value::String(name))) => self.field(of, name),
                (Symbol::List(items), Symbol::Const(Value::Number(at))) => {
                    let item = at.as_u64().and_then(|at| items.get(at as usize));
                    item.map_or(Symbol::Unknown, |it| it.1.clone())
                }
                // Not a `range`, so the other entries are not read.
                (Symbol::Key(key), _) => Symbol::Key(key.item()),
                _ => self.any_entry(of),
            };
            self.note(&by, Role::Other);
            found.push((condition, entry));
        }
        Symbol::choice(found)
    }

    fn any_entry(&mut self, of: &Symbol) -> Symbol {
        let entries = self.entries(of, false).into_iter();
        Symbol::choice(entries.map(|(when, _, it)| (when.and(&Condition::Unknown), it)))
    }

    pub(super) fn on_maps(&mut self, function: &str, arguments: &[Symbol]) -> Option<Symbol> {
        let merged = |all: &[Symbol]| Dict {
            merged: all.to_vec(),
            ..Dict::default()
        };
        Some(match (function, arguments) {
            ("dict", _) => {
                let dict = self.new_dict(Dict::default());
                for pair in arguments.chunks_exact(2) {
                    self.set(&dict, &pair[0], &pair[1], &ALWAYS);
                }
                dict
            }
            ("set", [map, name, value]) => {
                self.set(map, name, value, &self.site.guard.clone());
                map.clone()
            }
            ("index" | "get", [of, path @ ..]) => {
                path.iter().fold(of.clone(), |of, by| self.index(&of, by))
            }
            ("dig", [path @ .., fallback, of]) => {
                let found = path.iter().fold(of.clone(), |of, by| self.index(&of, by));
                let is_there = self.test(&found, &Test::Present);
                Symbol::choice([
                    (is_there.clone(), found),
                    (is_there.not(), fallback.clone()),
                ])
            }
            ("pluck", [name, maps @ ..]) => Symbol::List(
                always(Vec::from_iter(maps.iter().map(|it| self.index(it, name)))).into(),
            ),
            ("deepCopy" | "mustDeepCopy", [it @ (Symbol::Dict(_) | Symbol::Key(_))]) => match it {
                Symbol::Dict(index) => self.new_dict(self.dicts[*index].clone()),
                _ => self.new_dict(merged(arguments)),
            },
            ("omit" | "unset" | "deepCopy" | "mustDeepCopy", [map, ..]) => map.clone(),
            ("pick", [map, names @ ..]) => {
                let dict = self.new_dict(Dict::default());
                for name in names {
                    let entry = self.index(map, name);
                    self.set(&dict, name, &entry, &ALWAYS);
                }
                dict
            }
            (
                "merge" | "mergeOverwrite" | "mustMerge" | "mustMergeOverwrite",
                [into, rest @ ..],
            ) => {
                if let Symbol::Dict(index) = into {
                    let guard = &self.site.guard;
                    let added = rest
                        .iter()
                        .map(|it| Symbol::choice([(guard.clone(), it.clone())]));
                    self.dicts[*index].merged.extend(added);
                    return Some(into.clone());
                }
                // It changes its first argument, whose later uses are not followed to the others.
                rest.iter().for_each(|it| self.change(into, it));
                self.new_dict(merged(arguments))
            }
            ("keys" | "values", [map]) => {
                let entries = self.entries(map, true).into_iter();
                let part = |(when, name, it)| (when, if function == "keys" { name } else { it });
                Symbol::List(entries.map(part).collect())
            }
            _ => return None,
        })
    }

    fn set(&mut self, map: &Symbol, name: &Symbol, value: &Symbol, when: &Condition) {
        match (map, name.as_str()) {
            (Symbol::Dict(index), Some(name)) => {
                let fields = &mut self.dicts[*index].fields;
                let old = fields.remove(name).unwrap_or(NIL);
                // Even what cannot happen here reads its keys.
                let new = match when {
                    Condition::Known(_) if old.is_blank() => value.clone(),
                    _ => Symbol::choice([(when.clone(), value.clone()), (when.not(), old)]),
                };
                fields.insert(name.into(), new);
            }
            (Symbol::Dict(index), None) => {
                self.dicts[*index].merged.push(Symbol::Unknown);
                [name, value]
                    .into_iter()
                    .for_each(|it| self.note(it, Role::Other));
            }
            _ => [name, value]
                .into_iter()
                .for_each(|it| self.change(map, it)),
        }
    }

    /// `added` goes into a map that is not followed.
    fn change(&mut self, map: &Symbol, added: &Symbol) {
        self.note(added, Role::Other);
        if matches!(map, Symbol::Key(key) if self.is_values(key)) {
            self.reading
                .files
                .entry(self.site.file)
                .or_default()
                .is_always_rendered = true;
        }
    }

    pub(super) fn on_lists(&mut self, function: &str, arguments: &[Symbol]) -> Option<Symbol> {
        let mut items = |list| {
            let entries = self.entries(list, false).into_iter();
            Vec::from_iter(entries.map(|(when, _, it)| (when, it)))
        };
        let mut all = match (function, arguments) {
            ("list" | "tuple", _) => always(arguments.to_vec()),
            ("append" | "prepend" | "mustAppend" | "push", [list, item]) => {
                [items(list), always([item.clone()])].concat()
            }
            ("concat", _) => arguments.iter().flat_map(items).collect(),
            ("uniq" | "mustUniq" | "sortAlpha" | "reverse" | "toStrings", [list]) => items(list),
            ("without" | "compact", [list, others @ ..]) => {
                let mut all = items(list);
                others.iter().for_each(|it| self.note(it, Role::Other));
                for (when, item) in &mut all {
                    *when = when.and(&self.truthy(item));
                }
                all
            }
            ("first" | "mustFirst", [Symbol::List(items)]) => {
                return Some(
                    self.first_truthy(&Vec::from_iter(items.iter().map(|it| it.1.clone()))),
                );
            }
            ("first" | "last" | "mustFirst", [list]) => return Some(self.any_entry(list)),
            ("join", [_, list]) => {
                let all = items(list);
                self.note(&Symbol::List(all.clone().into()), Role::Printed);
                return Some(Symbol::Text(all.into()).filtered(Filter::Change));
            }
            _ => return None,
        };
        let beyond = all.split_off(all.len().min(MAX_ITEMS));
        self.note(&Symbol::List(beyond.into()), Role::Other);
        Some(Symbol::List(all.into()))
    }
}
