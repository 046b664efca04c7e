//! The comparisons in an expression, with the values on their two sides.

use cel::common::ast::{CallExpr, Expr, LiteralValue, operators};
use cel::{Context, IdedExpr, Value};
use serde_json::Value as Json;

use super::mistyped::DIFFERS;

/// How many items of a list are tried in a macro such as `exists`.
const MAX_ITEMS: usize = 64;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operator {
    /// `==`, `!=` or `in`.
    Equals,
    Less,
    LessOrEqual,
    Greater,
    GreaterOrEqual,
    StartsWith,
}

/// If only one side is a variable, that is the left one.
#[derive(Debug)]
pub struct Comparison {
    pub operator: Operator,
    /// The variable on the left and the keys below it. Empty for anything else.
    pub path: Vec<String>,
    pub left: Json,
    /// Several for `in`.
    pub right: Vec<Json>,
}

/// Those on both sides of `&&`, `||` and `?`. One with a side that cannot be evaluated is left out.
pub(super) fn collect(expression: &IdedExpr, scope: &Context, found: &mut Vec<Comparison>) {
    match &expression.expr {
        Expr::Call(call) => {
            found.extend(comparison(call, scope));
            let parts = call.args.iter().chain(call.target.as_deref());
            parts.for_each(|part| collect(part, scope, found));
        }
        Expr::Comprehension(each) => {
            collect(&each.iter_range, scope, found);
            let Ok(Value::List(items)) = scope.resolve(&each.iter_range) else {
                return;
            };
            for item in items.iter().take(MAX_ITEMS) {
                let mut inner = scope.new_inner_scope();
                inner.add_variable_from_value(each.iter_var.as_str(), item.clone());
                let known = found.len();
                collect(&each.loop_step, &inner, found);
                // An item is no var of the scenario.
                for it in &mut found[known..] {
                    if it.path.first() == Some(&each.iter_var) {
                        it.path.clear();
                    }
                }
            }
        }
        _ => {}
    }
}

fn comparison(call: &CallExpr, scope: &Context) -> Option<Comparison> {
    use Operator::*;
    let sides = Vec::from_iter(call.target.as_deref().into_iter().chain(&call.args));
    let [mut left, mut right] = sides[..] else {
        return None;
    };
    let (mut operator, mirrored) = match call.func_name.as_str() {
        operators::EQUALS | DIFFERS => (Equals, Some(Equals)),
        operators::IN => (Equals, None),
        operators::LESS => (Less, Some(Greater)),
        operators::LESS_EQUALS => (LessOrEqual, Some(GreaterOrEqual)),
        operators::GREATER => (Greater, Some(Less)),
        operators::GREATER_EQUALS => (GreaterOrEqual, Some(LessOrEqual)),
        "startsWith" => (StartsWith, None),
        _ => return None,
    };
    let is_reversed = path(left).is_none() && path(right).is_some();
    if let Some(mirrored) = mirrored.filter(|_| is_reversed) {
        (operator, left, right) = (mirrored, right, left);
    }
    let value = |side: &IdedExpr| to_json(&scope.resolve(side).ok()?);
    Some(Comparison {
        operator,
        path: path(left).unwrap_or_default(),
        left: value(left)?,
        right: match (value(right)?, call.func_name == operators::IN) {
            (Json::Array(items), true) => items,
            (Json::Object(fields), true) => fields.into_iter().map(|it| it.0.into()).collect(),
            (_, true) => return None,
            (value, false) => vec![value],
        },
    })
}

/// `a.b` and `a["b"]` are `[a, b]`.
fn path(expression: &IdedExpr) -> Option<Vec<String>> {
    let (parent, key) = match &expression.expr {
        Expr::Ident(name) => return Some(vec![name.clone()]),
        Expr::Select(select) if !select.test => (&*select.operand, select.field.clone()),
        Expr::Call(call) if call.func_name == operators::INDEX => match &call.args.get(1)?.expr {
            Expr::Literal(LiteralValue::String(key)) => (&call.args[0], key.inner().to_owned()),
            _ => return None,
        },
        _ => return None,
    };
    Some([path(parent)?, vec![key]].concat())
}

fn to_json(value: &Value) -> Option<Json> {
    Some(match value {
        Value::Null => Json::Null,
        Value::Bool(truth) => (*truth).into(),
        Value::Int(number) => (*number).into(),
        Value::UInt(number) => (*number).into(),
        Value::Float(number) => (*number).into(),
        Value::String(text) => text.as_str().into(),
        Value::List(items) => Json::Array(items.iter().map(to_json).collect::<Option<_>>()?),
        Value::Map(map) => {
            let entry = |(key, value): (&cel::objects::Key, &Value)| match key {
                cel::objects::Key::String(key) => Some((key.to_string(), to_json(value)?)),
                _ => None,
            };
            Json::Object(map.map.iter().map(entry).collect::<Option<_>>()?)
        }
        _ => return None,
    })
}
