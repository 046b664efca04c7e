//! What the functions of Go, Sprig and Helm do to symbols. Those that run templates are the walk's.

use regex::regex;
use serde_json::Value;

use super::condition::{ALWAYS, Condition, Test, printed};
use super::reading::Role;
use super::state::{State, kind_named};
use super::symbol::{Dict, Filter, NIL, Symbol, always};

/// `concat` could double a list with each call.
const MAX_ITEMS: usize = 200;

impl State<'_> {
    /// A piped value is the last argument.
    pub fn call(&mut self, function: &str, arguments: &[Symbol]) -> Symbol {
        let known = (self.decide(function, arguments).map(Symbol::Bool))
            .or_else(|| self.choose(function, arguments))
            .or_else(|| self.on_maps(function, arguments))
            .or_else(|| self.on_lists(function, arguments))
            .or_else(|| self.on_text(function, arguments));
        known.unwrap_or_else(|| {
            arguments.iter().for_each(|it| self.note(it, Role::Other));
            Symbol::Unknown
        })
    }

    fn decide(&mut self, function: &str, arguments: &[Symbol]) -> Option<Condition> {
        Some(match (function, arguments) {
            ("not" | "empty", [it]) => self.truthy(it).not(),
            ("eq", [first, others @ ..]) => Condition::any(Vec::from_iter(
                others.iter().map(|it| self.equal(first, it)),
            )),
            ("ne", [a, b]) => self.equal(a, b).not(),
            ("gt", [a, b]) | ("lt", [b, a]) => self.above(a, b),
            ("le", [a, b]) | ("ge", [b, a]) => self.above(a, b).not(),
            ("hasKey", [map, name]) => {
                let entry = self.index(map, name);
                self.test(&entry, &Test::Present)
            }
            ("has" | "mustHas", [wanted, Symbol::List(items)]) => {
                let ways = items
                    .iter()
                    .map(|(when, it)| when.and(&self.equal(wanted, it)));
                Condition::any(Vec::from_iter(ways))
            }
            ("kindIs" | "typeIs", [name, it]) => {
                self.test(it, &Test::Kind(kind_named(name.as_str()?)?))
            }
            ("contains" | "hasPrefix" | "hasSuffix", [Symbol::Const(part), it]) => {
                self.note(it, Role::Tested);
                // Equality is one way to it. `contains "NodePort" .type` is meant so.
                let is_word = regex!(r"^[A-Za-z]\w+$").is_match(part.as_str()?);
                match it {
                    Symbol::Key(_) if is_word => self.test(it, &Test::Equals(part.clone())),
                    _ => Condition::Unknown,
                }
            }
            ("semverCompare", [range, version]) => {
                self.visit_parts(version, &mut |this, part| this.note(part, Role::Version));
                self.in_range(range.as_str()?, version)
            }
            _ => return None,
        })
    }

    fn equal(&mut self, a: &Symbol, b: &Symbol) -> Condition {
        if let (Symbol::Const(value), other) | (other, Symbol::Const(value)) = (a, b) {
            return self.test(other, &Test::Equals(value.clone()));
        }
        [a, b].into_iter().for_each(|it| self.note(it, Role::Other));
        Condition::Unknown
    }

    fn above(&mut self, a: &Symbol, b: &Symbol) -> Condition {
        [a, b]
            .into_iter()
            .for_each(|it| self.note(it, Role::Number));
        let number = |it: &Value| printed(it).parse::<f64>().ok();
        match (a, b) {
            (Symbol::Const(a), Symbol::Const(b)) => Condition::Known(number(a) > number(b)),
            (_, Symbol::Const(Value::Number(limit))) => {
                self.test(a, &Test::Above(limit.as_f64().unwrap_or_default()))
            }
            (Symbol::Const(Value::Number(limit)), _) => self
                .test(b, &Test::Above(limit.as_f64().unwrap_or_default() - 1.0))
                .not(),
            _ => Condition::Unknown,
        }
    }

    /// Only a range with one bound is understood.
    fn in_range(&mut self, range: &str, version: &Symbol) -> Condition {
        let numbers = |text: &str| {
            let (_, [major, minor]) = regex!(r"(\d+)\.(\d+)").captures(text)?.extract();
            Some((major.parse::<u32>().ok()?, minor.parse::<u32>().ok()?))
        };
        let mut ways = Vec::new();
        self.visit_parts(version, &mut |this, part| {
            let bound = regex!(r"^\s*(>=|<)\s*v?[\d.x-]+\s*$").captures(range);
            let both = part.as_str().and_then(numbers).zip(numbers(range));
            let is_within = bound
                .zip(both)
                .map(|(it, (own, bound))| (own >= bound) == (&it[1] == ">="));
            ways.push((this.site.guard.clone(), is_within));
        });
        let taken = ways
            .iter()
            .filter(|(when, _)| when.holds(&Default::default(), self.base) != Some(false));
        let last = ways.last().filter(|_| ways.len() == 1).or(taken.last());
        last.and_then(|it| it.1)
            .map_or(Condition::Unknown, Condition::Known)
    }

    /// Each symbol that text or a choice is made of, under its condition.
    pub fn visit_parts(&mut self, symbol: &Symbol, visit: &mut dyn FnMut(&mut Self, &Symbol)) {
        self.look_into((), |this| match symbol {
            Symbol::Text(parts) | Symbol::Choice(parts) => {
                for (condition, part) in parts.iter().filter(|it| !it.1.is_blank()) {
                    this.when(condition, |this| this.visit_parts(part, visit));
                }
            }
            Symbol::Filtered(filter, inner) if *filter != Filter::Dump => {
                this.visit_parts(inner, visit)
            }
            other => visit(this, other),
        });
    }

    fn choose(&mut self, function: &str, arguments: &[Symbol]) -> Option<Symbol> {
        Some(match (function, arguments) {
            ("default", [fallback, given]) => {
                if matches!(fallback, Symbol::Const(it) if printed(it) == "true") {
                    self.note(given, Role::DefaultsToTrue);
                }
                self.first_truthy(&[given.clone(), fallback.clone()])
            }
            ("coalesce", _) => self.first_truthy(arguments),
            ("ternary", [yes, no, test]) => {
                let condition = self.truthy(test);
                Symbol::choice([
                    (condition.clone(), yes.clone()),
                    (condition.not(), no.clone()),
                ])
            }
            ("required", [_, it]) => {
                self.note(it, Role::Required);
                it.clone()
            }
            ("fail", _) => {
                self.reading.refusals.push(self.site.clone());
                arguments.iter().for_each(|it| self.note(it, Role::Other));
                Symbol::text("")
            }
            _ => return None,
        })
    }

    /// Or else the last.
    pub fn first_truthy(&mut self, candidates: &[Symbol]) -> Symbol {
        let (mut none_yet, mut alternatives) = (ALWAYS, Vec::new());
        for (index, candidate) in candidates.iter().enumerate() {
            let is_taken = match index + 1 == candidates.len() {
                true => ALWAYS,
                false => self.when(&none_yet, |this| this.truthy(candidate)),
            };
            alternatives.push((none_yet.and(&is_taken), candidate.clone()));
            none_yet = none_yet.and(&is_taken.not());
        }
        Symbol::choice(alternatives)
    }

    fn index(&mut self, of: &Symbol, by: &Symbol) -> Symbol {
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

    fn on_maps(&mut self, function: &str, arguments: &[Symbol]) -> Option<Symbol> {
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

    fn on_lists(&mut self, function: &str, arguments: &[Symbol]) -> Option<Symbol> {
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

    fn on_text(&mut self, function: &str, arguments: &[Symbol]) -> Option<Symbol> {
        let (last, first) = arguments.split_last()?;
        let width = || match first {
            [Symbol::Const(it)] => it.as_u64().map_or(0, |it| it.min(64) as usize),
            _ => 0,
        };
        let (role, filter) = match function {
            "print" | "cat" => return Some(self.format(&"%s".repeat(arguments.len()), arguments)),
            "printf" => return Some(self.format(arguments[0].as_str()?, &arguments[1..])),
            "fromYaml" | "fromJson" | "fromYamlArray" | "fromJsonArray" | "mustFromJson" => {
                return Some(self.parsed(last));
            }
            "toYaml" | "toYamlPretty" | "toJson" | "toPrettyJson" | "toRawJson" | "mustToJson"
            | "mustToYaml" | "toToml" => (Role::Dumped, Filter::Dump),
            "indent" => (Role::Indented, Filter::Indent(width())),
            "nindent" => (Role::Indented, Filter::NewlineAndIndent(width())),
            "int" | "int64" | "float64" => (Role::Number, Filter::Convert),
            "add" | "add1" | "sub" | "mul" | "div" | "max" | "min" => {
                (Role::Number, Filter::Change)
            }
            "toString" | "lower" | "upper" | "trim" => (Role::Printed, Filter::Convert),
            "quote" | "squote" | "b64enc" | "trunc" | "trimSuffix" | "trimPrefix" | "trimAll"
            | "replace" | "sha256sum" | "title" | "nospace" => (Role::Printed, Filter::Change),
            "len" => (Role::Other, Filter::Length),
            "kindOf" | "typeOf" => (Role::Tested, Filter::Kind),
            _ => return None,
        };
        first.iter().for_each(|it| {
            self.note(
                it,
                if role == Role::Number {
                    role
                } else {
                    Role::Other
                },
            )
        });
        self.note(last, role);
        Some(match (function, last) {
            ("toString" | "trim" | "int", Symbol::Const(it)) => Symbol::text(printed(it).trim()),
            _ => last.clone().filtered(filter),
        })
    }

    fn format(&mut self, format: &str, arguments: &[Symbol]) -> Symbol {
        arguments.iter().for_each(|it| self.note(it, Role::Printed));
        let (mut arguments, mut parts) = (arguments.iter().cloned(), Vec::new());
        for literal in regex!(r"%[-+#\d.]*[a-zA-Z]").split(format) {
            parts.push(Symbol::text(literal));
            parts.extend(arguments.next());
        }
        Symbol::concatenation(always(parts))
    }

    /// Helpers can return only text, so charts dump a map and parse it again.
    fn parsed(&mut self, text: &Symbol) -> Symbol {
        self.note(text, Role::Other);
        let (mut found, mut is_whole) = (Vec::new(), true);
        let outer = std::mem::replace(&mut self.site.guard, ALWAYS);
        self.visit_parts(text, &mut |this, part| match part {
            Symbol::Filtered(_, dumped) => {
                found.push((this.site.guard.clone(), (**dumped).clone()))
            }
            Symbol::Key(_) => {}
            _ => is_whole = false,
        });
        self.site.guard = outer;
        if is_whole {
            Symbol::choice(found)
        } else {
            Symbol::Unknown
        }
    }
}
