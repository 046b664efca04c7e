//! Writes a template out again, so that one Helm process can run it with many sets of values.

use std::fmt::Write;

use gotmpl::parse::{BranchNode, CommandNode, Expr, ListNode, Node, Number, PipeNode, SmolStr};
use regex::regex;
use serde_json::Value;

use crate::explore::reader::Program;

/// Printed in place of `fail`, which would end the process.
pub const REFUSED: &str = "KINDWALK_REFUSED";

const CERTIFICATE: &str = r#"(dict "Cert" "certificate" "Key" "key")"#;

/// The body runs only when the driver includes it.
pub fn print(program: &Program) -> String {
    let mut text = String::new();
    for definition in &program.definitions {
        let _ = write!(text, "{{{{define {}}}}}", quoted(&definition.name));
        list(&definition.body, &mut text);
        action("end", &mut text);
    }
    action("if not .KindwalkIdle", &mut text);
    list(&program.body, &mut text);
    action("end", &mut text);
    text
}

fn action(inside: &str, text: &mut String) {
    // Three braces in a row would open the action too early.
    let opening = if text.ends_with('{') { " {{- " } else { "{{ " };
    let _ = write!(text, "{opening}{inside} }}}}");
}

fn list(list: &ListNode, text: &mut String) {
    for node in &list.nodes {
        match node {
            Node::Text(it) if text.ends_with('{') && it.text.starts_with('{') => {
                action(&quoted(&it.text), text);
            }
            Node::Text(it) => text.push_str(&it.text),
            Node::Action(it) => action(&pipe(&it.pipe), text),
            Node::If(it) => branch("if", it, text),
            Node::With(it) => branch("with", it, text),
            Node::Range(it) => branch("range", it, text),
            Node::Template(it) => {
                let argument = it.pipe.as_ref().map(pipe).unwrap_or_default();
                action(&format!("template {} {argument}", quoted(&it.name)), text);
            }
            Node::List(it) => self::list(it, text),
            Node::Break(_) => action("break", text),
            Node::Continue(_) => action("continue", text),
            Node::Define(_) => {}
        }
    }
}

fn branch(keyword: &str, branch: &BranchNode, text: &mut String) {
    action(&format!("{keyword} {}", pipe(&branch.pipe)), text);
    list(&branch.body, text);
    if let Some(otherwise) = &branch.else_body {
        action("else", text);
        list(otherwise, text);
    }
    action("end", text);
}

fn pipe(pipe: &PipeNode) -> String {
    // Nobody would see a mark that goes into `$_`.
    let is_discarded = pipe.decl.first().is_some_and(|it| it == "$_");
    let commands = pipe.commands.iter();
    let text = commands.fold(None, |piped, it| Some(command(it, piped, is_discarded)));
    match (&pipe.decl[..], text.unwrap_or_default()) {
        ([], text) => text,
        (names, text) => format!(
            "{} {} {text}",
            names.join(", "),
            if pipe.is_assign { "=" } else { ":=" }
        ),
    }
}

fn command(command: &CommandNode, piped: Option<String>, is_discarded: bool) -> String {
    let words = Vec::from_iter(command.args.iter().map(expression));
    let last = piped.as_ref().map(|it| format!("({it})"));
    let last = last.or(words.last().cloned()).unwrap_or_default();
    let function = words.first().map_or("", String::as_str);
    let replaced = match function {
        "fail" if !is_discarded => Some(quoted(REFUSED)),
        "required" if !is_discarded => Some(format!(
            r#"first (without (list {last} "{REFUSED}") nil "")"#
        )),
        // A copy of the context goes through each of its parts by reflection, which is very slow.
        "deepCopy" if regex!(r"^\(?[$.]\w*\)?$").is_match(&last) => Some(format!(
            r#"or (and (kindIs "map" {last}) (hasKey {last} "Chart") (set (omit {last} "Values") "Values" (fromJson (toJson (get {last} "Values"))))) (deepCopy {last})"#
        )),
        _ => stand_in(function).map(str::to_owned),
    };
    let replaced = replaced.or_else(|| {
        let capabilities = function
            .strip_suffix(".APIVersions.Has")
            .filter(|it| !it.is_empty())?;
        Some(format!(
            "or ({function} {last}) (has {last} {capabilities}.KindwalkAPIs)"
        ))
    });
    replaced
        .unwrap_or_else(|| Vec::from_iter(piped.into_iter().chain([words.join(" ")])).join(" | "))
}

/// These are slow, or differ with each render.
fn stand_in(function: &str) -> Option<&'static str> {
    Some(match function {
        "genCA"
        | "genCAWithKey"
        | "genSelfSignedCert"
        | "genSelfSignedCertWithKey"
        | "genSignedCert"
        | "genSignedCertWithKey" => CERTIFICATE,
        "genPrivateKey" | "randAlpha" | "randAlphaNum" | "randAscii" | "randBytes" | "uuidv4" => {
            r#""generated""#
        }
        "randNumeric" => r#""1234""#,
        "now" => r#"(toDate "2006" "2020")"#,
        _ => return None,
    })
}

fn expression(expression: &Expr) -> String {
    let chain = |root: String, fields: &[SmolStr]| {
        // The values are a plain map here, which has no methods.
        let fields = fields.iter().filter(|it| *it != "AsMap");
        fields.fold(root, |text, field| format!("{text}.{field}"))
    };
    match expression {
        Expr::Dot(_) => ".".into(),
        Expr::Field(_, fields) => Some(chain(String::new(), fields))
            .filter(|it| !it.is_empty())
            .unwrap_or(".".into()),
        Expr::Variable(_, name, fields) => chain(name.to_string(), fields),
        Expr::Chain(_, root, fields) => chain(self::expression(root), fields),
        Expr::Identifier(_, name) => match &**name {
            "now" | "uuidv4" => stand_in(name).unwrap_or_default().into(),
            "htpasswd" | "bcrypt" => "print".into(),
            "shuffle" => "toString".into(),
            other => other.into(),
        },
        Expr::Pipe(_, it) => format!("({})", pipe(it)),
        Expr::String(_, text) => quoted(text),
        Expr::Number(_, Number::Int(it)) => it.to_string(),
        Expr::Number(_, Number::Uint(it)) => it.to_string(),
        Expr::Number(_, Number::Float(it)) => format!("{it:?}"),
        Expr::Bool(_, it) => it.to_string(),
        Expr::Nil(_) => "nil".into(),
    }
}

/// Go reads a string of JSON alike.
fn quoted(text: &str) -> String {
    Value::from(text).to_string()
}
