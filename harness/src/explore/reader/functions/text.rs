//! Functions that make text, and read it back.

use regex::regex;

use crate::explore::reader::condition::{ALWAYS, printed};
use crate::explore::reader::reading::Role;
use crate::explore::reader::state::State;
use crate::explore::reader::symbol::{Filter, Symbol, always};

impl State<'_> {
    pub(super) fn on_text(&mut self, function: &str, arguments: &[Symbol]) -> Option<Symbol> {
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
}
