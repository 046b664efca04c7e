//! Functions that test values, and choose between them.

use regex::regex;
use serde_json::Value;

use crate::explore::reader::condition::{ALWAYS, Condition, Test, printed};
use crate::explore::reader::reading::Role;
use crate::explore::reader::state::{State, kind_named};
use crate::explore::reader::symbol::Symbol;

impl State<'_> {
    pub(super) fn decide(&mut self, function: &str, arguments: &[Symbol]) -> Option<Condition> {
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
        let mut taken = ways
            .iter()
            .filter(|(when, _)| when.holds(&Default::default(), self.base) != Some(false));
        let last = ways
            .last()
            .filter(|_| ways.len() == 1)
            .or(taken.next_back());
        last.and_then(|it| it.1)
            .map_or(Condition::Unknown, Condition::Known)
    }

    pub(super) fn choose(&mut self, function: &str, arguments: &[Symbol]) -> Option<Symbol> {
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
}
