//! Runs a template on symbols, down every branch at once.

use std::collections::{BTreeMap, HashSet};
use std::sync::Arc;

use gotmpl::parse::{BranchNode, CommandNode, Expr, ListNode, Node, Number, PipeNode, SmolStr};
use regex::regex;
use serde_json::Value;

use super::apis::is_served_everywhere;
use super::condition::{ALWAYS, Condition, NEVER};
use super::programs::Program;
use super::reading::{Branch, File, Role};
use super::state::State;
use super::symbol::{Filter, NIL, Symbol};
use crate::explore::values::{Circumstance, strings};

const MAX_WAYS_TO_A_BRANCH: usize = 4;
const MAX_TURNS: usize = 40;
/// Of calls and blocks within each other. It bounds the stack.
const MAX_DEPTH: usize = 120;

pub struct Walk<'a> {
    pub state: State<'a>,
    /// The templates that have been run, and the files that they are in.
    pub visited: BTreeMap<Arc<str>, File>,
    /// As a measure of what Helm would do.
    pub steps: usize,
    calls: Vec<Arc<str>>,
    /// The texts that `tpl` is running. They have no lines in a file.
    evaluating: HashSet<String>,
    depth: usize,
}

/// One call of a template.
struct Frame {
    dot: Symbol,
    /// Each with the guard under which it was declared.
    variables: Vec<(SmolStr, Symbol, Condition)>,
    /// What holds here, beyond what held where the template was called.
    guard: Condition,
    output: Vec<(Condition, Symbol)>,
}

impl<'a> Walk<'a> {
    pub fn new(state: State<'a>) -> Self {
        Self {
            state,
            visited: BTreeMap::new(),
            steps: 0,
            calls: Vec::new(),
            evaluating: HashSet::new(),
            depth: 0,
        }
    }

    /// What the template of this name prints.
    pub fn include(&mut self, name: &str, dot: &Symbol) -> Symbol {
        let found = self.state.programs.named(name);
        let is_recursive = self.calls.iter().filter(|it| ***it == *name).count() > 1;
        let Some((file, body)) = found.filter(|_| !is_recursive) else {
            // What goes further down is not followed, so all of it may be read.
            if is_recursive {
                self.note_all_but_contexts(dot);
            }
            return Symbol::Unknown;
        };
        self.visited.insert(name.into(), file);
        self.calls.push(name.into());
        let place = std::mem::replace(&mut self.state.place, (file, body.pos.line));
        let output = self.run(body, dot);
        self.state.place = place;
        self.calls.pop();
        output
    }

    fn note_all_but_contexts(&mut self, dot: &Symbol) {
        let parts = match dot {
            Symbol::Dict(_) | Symbol::List(_) => self.state.entries(dot, true),
            other => vec![(ALWAYS, NIL, other.clone())],
        };
        for (.., part) in parts {
            let is_values =
                |it: &Symbol| matches!(it, Symbol::Key(key) if self.state.is_values(key));
            let is_context = matches!(&part, Symbol::Dict(it) if self.state.dicts[*it].fields.contains_key("Values"));
            if !is_context && !is_values(&part) {
                self.state.note(&part, Role::Other);
            }
        }
    }

    /// As `tpl` does.
    pub fn evaluate(&mut self, text: &str, dot: &Symbol) {
        if text.contains("{{") && self.evaluating.insert(text.to_owned()) {
            if let Ok(program) = Program::parse(text) {
                self.run(&program.body, dot);
            }
            self.evaluating.remove(text);
        }
    }

    fn run(&mut self, body: &ListNode, dot: &Symbol) -> Symbol {
        let mut frame = Frame {
            dot: dot.clone(),
            variables: vec![("$".into(), dot.clone(), ALWAYS)],
            guard: ALWAYS,
            output: Vec::new(),
        };
        self.list(body, &mut frame);
        Symbol::concatenation(frame.output)
    }

    fn list(&mut self, list: &ListNode, frame: &mut Frame) {
        if self.depth >= MAX_DEPTH {
            self.state.fuel = 0;
        }
        let declared = frame.variables.len();
        self.depth += 1;
        for node in &list.nodes {
            if self.state.fuel > 0 {
                (self.state.fuel, self.steps) = (self.state.fuel - 1, self.steps + 1);
                self.node(node, frame);
            }
        }
        self.depth -= 1;
        frame.variables.truncate(declared);
    }

    fn go_to(&mut self, line: usize) {
        if self.evaluating.is_empty() {
            self.state.place.1 = line;
            if self.calls.len() == 1 {
                self.state.site.line = line;
            }
        }
    }

    fn node(&mut self, node: &Node, frame: &mut Frame) {
        let printed = match node {
            Node::Text(text) => {
                if text.text.contains("kind:") && regex!(r"(?m)^kind:").is_match(&text.text) {
                    self.state.reading.objects.push(self.state.site.clone());
                }
                Symbol::text(&*text.text)
            }
            Node::Action(action) => {
                self.go_to(action.pos.line);
                let value = self.pipe(&action.pipe, frame);
                if !action.pipe.decl.is_empty() {
                    return self.bind(&action.pipe, &[value], frame);
                }
                self.state.note(&value, Role::Printed);
                value
            }
            Node::Template(call) => {
                self.go_to(call.pos.line);
                let dot = call.pipe.as_ref().map_or(NIL, |it| self.pipe(it, frame));
                self.include(&call.name, &dot)
            }
            Node::If(branch) | Node::With(branch) | Node::Range(branch) => {
                return self.branch(node, branch, frame);
            }
            Node::List(list) => return self.list(list, frame),
            Node::Define(_) | Node::Break(_) | Node::Continue(_) => return,
        };
        frame.output.push((frame.guard.clone(), printed));
    }

    fn branch(&mut self, node: &Node, branch: &BranchNode, frame: &mut Frame) {
        self.go_to(branch.pos.line);
        let (value, names) = (self.pipe(&branch.pipe, frame), &branch.pipe.decl);
        let (dot, declared) = (frame.dot.clone(), frame.variables.len());
        let is_taken = self.state.truthy(&value);
        let mut turns = match node {
            Node::Range(_) => {
                let is_index =
                    |name: &str| regex!(r"(?i)^\$(_|[ijn]|.*(idx|index))$").is_match(name);
                let is_map = names.len() == 2 && !is_index(&names[0]);
                self.state.entries(&value, is_map)
            }
            _ => vec![(is_taken.clone(), NIL, value.clone())],
        };
        if turns.len() > MAX_TURNS {
            turns
                .drain(MAX_TURNS..)
                .for_each(|(.., it)| self.state.note(&it, Role::Other));
        }
        turns.extend(turns.is_empty().then_some((NEVER, NIL, Symbol::Unknown)));
        for (condition, name, value) in turns {
            if !matches!(node, Node::If(_)) {
                frame.dot = value.clone();
            }
            self.bind(&branch.pipe, &[name, value], frame);
            self.arm(branch, &condition, false, frame);
        }
        frame.dot = dot;
        self.arm(branch, &is_taken.not(), true, frame);
        frame.variables.truncate(declared);
    }

    fn arm(
        &mut self,
        branch: &BranchNode,
        condition: &Condition,
        is_else: bool,
        frame: &mut Frame,
    ) {
        let body = if is_else {
            branch.else_body.as_ref()
        } else {
            Some(&branch.body)
        };
        let Some(body) = body else {
            return;
        };
        self.go_to(branch.pos.line);
        let outer = (self.state.site.guard.clone(), frame.guard.clone());
        (self.state.site.guard, frame.guard) = (outer.0.and(condition), outer.1.and(condition));
        if self.evaluating.is_empty() && self.state.site.guard != NEVER {
            let (template, offset) = (self.state.place.0, branch.pos.offset);
            let ways = self
                .state
                .reading
                .branches
                .entry(Branch {
                    template,
                    offset,
                    is_else,
                })
                .or_default();
            let site = &self.state.site;
            if ways.len() < MAX_WAYS_TO_A_BRANCH && ways.iter().all(|it| it.guard != site.guard) {
                ways.push(site.clone());
            }
        }
        self.list(body, frame);
        (self.state.site.guard, frame.guard) = outer;
    }

    /// Gives the pipeline's variables the last of `values`.
    fn bind(&mut self, pipe: &PipeNode, values: &[Symbol], frame: &mut Frame) {
        for (name, value) in pipe.decl.iter().rev().zip(values.iter().rev()) {
            let variable = frame.variables.iter_mut().rfind(|it| it.0 == *name);
            match variable.filter(|_| pipe.is_assign) {
                Some((_, old, declared)) if *declared != frame.guard => {
                    // It is dropped from the choice, and has been read all the same.
                    if frame.guard == NEVER {
                        self.state.note(value, Role::Other);
                    }
                    *old = old.replaced_by(value, &frame.guard);
                }
                Some((_, old, _)) => *old = value.clone(),
                None => frame
                    .variables
                    .push((name.clone(), value.clone(), frame.guard.clone())),
            }
        }
    }

    fn pipe(&mut self, pipe: &PipeNode, frame: &Frame) -> Symbol {
        let commands = pipe.commands.iter();
        let last = commands.fold(None, |piped, it| Some(self.command(it, piped, frame)));
        last.unwrap_or(NIL)
    }

    fn command(&mut self, command: &CommandNode, piped: Option<Symbol>, frame: &Frame) -> Symbol {
        let Some((first, rest)) = command.args.split_first() else {
            return NIL;
        };
        if let (Expr::Identifier(_, name), None) = (first, &piped)
            && matches!(&**name, "and" | "or")
        {
            return self.short_circuit(name == "and", rest, frame);
        }
        let mut arguments = Vec::from_iter(rest.iter().map(|it| self.expression(it, frame)));
        arguments.extend(piped);
        match (first, &arguments[..]) {
            (Expr::Identifier(_, name), [template, dot]) if name == "include" => {
                let names = template.alternatives().into_iter();
                self.state.note(template, Role::Other);
                let output = |(when, name): (_, Symbol)| match name.as_str() {
                    Some(name) => (when, self.include(name, dot)),
                    None => {
                        self.note_all_but_contexts(dot);
                        (when, Symbol::Unknown)
                    }
                };
                Symbol::choice(Vec::from_iter(names.map(output)))
            }
            (Expr::Identifier(_, name), [text, dot]) if name == "tpl" => self.tpl(text, dot),
            (Expr::Identifier(_, name), _) => self.state.call(name, &arguments),
            (_, []) => self.expression(first, frame),
            _ => self.method(first, &arguments, frame),
        }
    }

    fn short_circuit(&mut self, is_and: bool, operands: &[Expr], frame: &Frame) -> Symbol {
        let (outer, mut values, mut tests) =
            (self.state.site.guard.clone(), Vec::new(), Vec::new());
        for operand in operands {
            let value = self.expression(operand, frame);
            let test = self.state.truthy(&value);
            let goes_on = if is_and { test.clone() } else { test.not() };
            self.state.site.guard = self.state.site.guard.and(&goes_on);
            values.push(value);
            tests.push(test);
        }
        self.state.site.guard = outer;
        match values.pop() {
            Some(last) if is_and => {
                tests.pop();
                let all = Condition::all(tests);
                Symbol::choice([(all.clone(), last), (all.not(), NIL)])
            }
            last => self
                .state
                .first_truthy(&[values, Vec::from_iter(last)].concat()),
        }
    }

    fn method(&mut self, method: &Expr, arguments: &[Symbol], frame: &Frame) -> Symbol {
        let (root, fields) = self.root_and_fields(method, frame);
        let (name, path) = fields
            .split_last()
            .map_or(("", fields), |(last, path)| (&**last, path));
        let receiver = path
            .iter()
            .fold(root, |of, name| self.state.field(&of, name));
        arguments
            .iter()
            .for_each(|it| self.state.note(it, Role::Other));
        match (receiver, name, arguments.first().and_then(Symbol::as_str)) {
            (Symbol::ApiVersions, "Has", Some(api)) => {
                self.state.reading.apis.insert(api.into());
                match is_served_everywhere(api) {
                    Some(is_served) => Symbol::Const(is_served.into()),
                    None => Symbol::Bool(Condition::Under(Circumstance::Api(api.into()))),
                }
            }
            (Symbol::Files(chart), "Get", Some(file)) => {
                let charts = self.state.charts;
                Symbol::text(charts.text(&format!("{}{file}", charts.all[chart].folder)))
            }
            (receiver, ..) => {
                self.state.note(&receiver, Role::Other);
                Symbol::Unknown
            }
        }
    }

    fn tpl(&mut self, text: &Symbol, dot: &Symbol) -> Symbol {
        self.state.note(text, Role::Templated);
        let (base, mut sources) = (self.state.base, Vec::new());
        self.state.visit_parts(text, &mut |state, part| {
            let part = match part {
                Symbol::Filtered(_, dumped) => dumped,
                other => other,
            };
            let texts = match part {
                Symbol::Key(key) => key.settable().get(base).map(strings).unwrap_or_default(),
                other => Vec::from_iter(other.as_str()),
            };
            let templates = texts.into_iter().filter(|it| it.contains("{{"));
            sources.extend(templates.map(|it| (state.site.guard.clone(), it.to_owned())));
        });
        let outer = self.state.site.guard.clone();
        for (guard, source) in sources {
            self.state.site.guard = guard;
            self.evaluate(&source, dot);
        }
        self.state.site.guard = outer;
        // The text may be a file's or the user's, and read any key that it is handed.
        let handed = match dot {
            Symbol::Dict(index) => {
                Vec::from_iter(self.state.dicts[*index].fields.values().cloned())
            }
            other => vec![other.clone()],
        };
        for part in handed.iter().flat_map(Symbol::alternatives) {
            if matches!(&part.1, Symbol::Key(key) if !self.state.is_values(key)) {
                self.state.note(&part.1, Role::Other);
            }
        }
        // Helm copies all templates for each call.
        self.steps += 10;
        text.clone().filtered(Filter::Convert)
    }

    fn expression(&mut self, expression: &Expr, frame: &Frame) -> Symbol {
        let (root, fields) = self.root_and_fields(expression, frame);
        fields
            .iter()
            .fold(root, |of, name| self.state.field(&of, name))
    }

    fn root_and_fields<'e>(
        &mut self,
        expression: &'e Expr,
        frame: &Frame,
    ) -> (Symbol, &'e [SmolStr]) {
        let constant = |value: Value| (Symbol::Const(value), &[][..]);
        match expression {
            Expr::Dot(_) => (frame.dot.clone(), &[]),
            Expr::Field(_, fields) => (frame.dot.clone(), fields),
            Expr::Variable(_, name, fields) => {
                let variable = frame.variables.iter().rfind(|it| it.0 == *name);
                (variable.map_or(Symbol::Unknown, |it| it.1.clone()), fields)
            }
            Expr::Chain(_, root, fields) => (self.expression(root, frame), fields),
            Expr::Pipe(_, pipe) => (self.pipe(pipe, frame), &[]),
            Expr::Identifier(_, function) => (self.state.call(function, &[]), &[]),
            Expr::String(_, text) => constant((**text).into()),
            Expr::Number(_, Number::Int(it)) => constant((*it).into()),
            Expr::Number(_, Number::Uint(it)) => constant((*it).into()),
            Expr::Number(_, Number::Float(it)) => constant((*it).into()),
            Expr::Bool(_, it) => constant((*it).into()),
            Expr::Nil(_) => constant(Value::Null),
        }
    }
}
