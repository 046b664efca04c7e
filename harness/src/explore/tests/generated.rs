//! Random templates, each of which knows when it prints which key.

use fastrand::Rng;
use serde_json::Value;

use super::{configuration, key, model};
use crate::explore::model::Model;
use crate::explore::plan::Solver;
use crate::explore::reader::{Condition, Role};
use crate::explore::values::Configuration;

const SWITCHES: usize = 4;
const SEEDS: u64 = 150;

/// Bit `n` says whether it holds while the switches are set as the bits of `n`.
type Truth = u16;

pub struct Generated {
    pub values: String,
    pub template: String,
    /// Each key is printed in one place.
    printed: Vec<(String, Truth)>,
}

struct Generator {
    random: Rng,
    helpers: Vec<String>,
    printed: Vec<(String, Truth)>,
}

impl Generated {
    pub fn new(seed: u64) -> Self {
        let mut generator = Generator {
            random: Rng::with_seed(seed),
            helpers: Vec::new(),
            printed: Vec::new(),
        };
        let body = generator.block(3, Truth::MAX);
        let switches = (0..SWITCHES).map(|it| format!("s{it}: {}\n", generator.random.bool()));
        Self {
            values: String::from_iter(switches) + "app: {name: shop}\n",
            template: generator.helpers.concat() + &body,
            printed: generator.printed,
        }
    }
}

impl Generator {
    fn block(&mut self, depth: usize, when: Truth) -> String {
        (0..self.random.usize(1..4))
            .map(|_| self.statement(depth, when) + "\n")
            .collect()
    }

    fn statement(&mut self, depth: usize, when: Truth) -> String {
        if depth == 0 || self.random.u8(..3) == 0 {
            return self.print(when);
        }
        let (test, truth) = self.test(2);
        let body = self.block(depth - 1, when & truth);
        match self.random.u8(..5) {
            0 => format!("{{{{- if {test} }}}}\n{body}{{{{- end }}}}"),
            1 => format!("{{{{ with {test} }}}}\n{body}{{{{ end }}}}"),
            2 => format!("{{{{ $on := {test} }}}}{{{{ if $on }}}}\n{body}{{{{ end }}}}"),
            3 => {
                let other = self.block(depth - 1, when & !truth);
                format!("{{{{ if {test} -}}}}\n{body}{{{{ else }}}}\n{other}{{{{ end }}}}")
            }
            _ => {
                let name = self.helper(&body);
                format!("{{{{ if {test} }}}}{{{{ include {name} $ | nindent 2 }}}}{{{{ end }}}}")
            }
        }
    }

    fn test(&mut self, depth: usize) -> (String, Truth) {
        if depth == 0 || self.random.bool() {
            let switch = self.random.usize(..SWITCHES);
            let states = (0..1 << SWITCHES).filter(|it| it >> switch & 1 == 1);
            return (
                format!("$.Values.s{switch}"),
                states.map(|it| 1 << it).sum(),
            );
        }
        let ((a, first), (b, second)) = (self.test(depth - 1), self.test(depth - 1));
        match self.random.u8(..3) {
            0 => (format!("(not {a})"), !first),
            1 => (format!("(and {a} {b})"), first & second),
            _ => (format!("(or {a} {b})"), first | second),
        }
    }

    fn print(&mut self, when: Truth) -> String {
        let name = format!("k{}", self.printed.len());
        self.printed.push((format!("app.{name}"), when));
        let text = match self.random.u8(..8) {
            0 => "{{ $.Values.app.KEY }}".into(),
            1 => "{{ ($.Values.app).KEY | quote }}".into(),
            2 => r#"{{ index $.Values "app" "KEY" }}"#.into(),
            3 => r#"{{ get $.Values.app "KEY" }}"#.into(),
            4 => "{{ $app := $.Values.app }}{{ $app.KEY }}".into(),
            5 => "{{/* a comment */}}{{- toYaml $.Values.app.KEY | nindent 4 }}".into(),
            6 => {
                let helper = self.helper(&format!("{{{{ .of.{name} }}}}"));
                format!(r#"{{{{ include {helper} (dict "of" $.Values.app) }}}}"#)
            }
            _ => {
                let helper = self.helper(&format!("{{{{ .{name} }}}}"));
                format!("{{{{ template {helper} $.Values.app }}}}")
            }
        };
        format!("{name}: {}", text.replace("KEY", &name))
    }

    /// Its name, in quotes.
    fn helper(&mut self, body: &str) -> String {
        let name = format!("\"h{}\"", self.helpers.len());
        self.helpers
            .push(format!("{{{{ define {name} }}}}{body}{{{{ end }}}}\n"));
        name
    }
}

/// Calls `check` with each printed key's guard as it was read, and the truth.
fn for_each_key(check: impl Fn(&Model, &Condition, Truth, &str)) {
    for generated in (0..SEEDS).map(Generated::new) {
        let model = model(&generated.values, &generated.template);
        for (name, truth) in &generated.printed {
            let context = format!("{name} in\n{}\n{}", generated.values, generated.template);
            let uses = model.reading.uses.get(&key(name)).into_iter().flatten();
            let mut printing = uses.filter(|it| it.role != Role::Tested);
            let found = printing
                .next()
                .unwrap_or_else(|| panic!("unread: {context}"));
            check(&model, &found.site.guard, *truth, &context);
        }
    }
}

#[test]
fn a_printed_key_is_read_under_the_very_guard_that_it_has() {
    for_each_key(|model, guard, truth, context| {
        for state in 0..1 << SWITCHES {
            let switches = (0..SWITCHES).map(|it| (format!("s{it}"), state >> it & 1 == 1));
            let switches = configuration(Value::from_iter(switches));
            let holds = guard.holds(&switches, &model.base);
            assert_eq!(
                holds,
                Some(truth >> state & 1 == 1),
                "{state:04b}: {context}"
            );
        }
    });
}

#[test]
fn a_guard_is_solved_if_it_can_hold_and_then_it_does() {
    for_each_key(|model, guard, truth, context| {
        let Some(found) = Solver::new(model).solve(guard, &Configuration::default()) else {
            return assert_eq!(truth, 0, "unsolved: {context}");
        };
        let is_on =
            |it: &usize| *found.value(&key(&format!("s{it}")), &model.base).unwrap() == true;
        let state: usize = (0..SWITCHES).filter(is_on).map(|it| 1 << it).sum();
        assert_eq!(truth >> state & 1, 1, "{found:?}: {context}");
    });
}
