//! The functions that Kubernetes adds to CEL. kube-cel has them only for an older `cel`.

use std::cmp::Ordering;
use std::sync::Arc;

use cel::common::types::{CelInt, DYN_TYPE, LIST_TYPE};
use cel::common::value::CowVal;
use cel::extractors::{Arguments, This};
use cel::objects::Opaque;
use cel::{Context, DeclarationError, Env, ExecutionError, Value, extensions};
use regex::Regex;

use super::version::{self, Version};
use crate::kube::Quantity;

type Result<T, E = ExecutionError> = std::result::Result<T, E>;
type List = Arc<Vec<Value>>;
type Text = Arc<String>;

impl Opaque for Quantity {
    fn runtime_type_name(&self) -> &str {
        "kubernetes.Quantity"
    }
}

pub fn add_overloads(env: &mut Env) -> Result<(), DeclarationError> {
    env.add_extension(extensions::strings)?;
    env.add_extension(extensions::lists)?;
    env.add_extension(extensions::math)?;
    // Strings have these two as well, so they must be overloads.
    let (name, id) = ("indexOf", "list.indexOf");
    env.add_member_overload(name, id, LIST_TYPE, vec![DYN_TYPE], |args| {
        Ok(index(positions(&args)?.first()))
    })?;
    let (name, id) = ("lastIndexOf", "list.lastIndexOf");
    env.add_member_overload(name, id, LIST_TYPE, vec![DYN_TYPE], |args| {
        Ok(index(positions(&args)?.last()))
    })
}

pub fn add_functions(context: &mut Context) -> Result<(), DeclarationError> {
    add_lists(context)?;
    add_regexes(context)?;
    add_quantities(context)?;
    version::add_functions(context)?;
    add_comparisons(context)
}

fn add_lists(context: &mut Context) -> Result<(), DeclarationError> {
    context.add_function("isSorted", |This(list): This<List>| -> Result<bool> {
        let mut pairs = list.windows(2);
        pairs.try_fold(true, |sorted, pair| {
            Ok(sorted && order(&pair[0], &pair[1])?.is_le())
        })
    })?;
    context.add_function("sum", |This(list): This<List>| -> Result<Value> {
        let mut items = list.iter().cloned();
        let first = items.next().unwrap_or(Value::Int(0));
        items.try_fold(first, |sum, item| sum + item)
    })?;
    for (name, wanted) in [("min", Ordering::Less), ("max", Ordering::Greater)] {
        context.add_function(name, move |This(l): This<List>| extreme(name, &l, wanted))?;
    }
    let includes = |all: &List, part: &List| part.iter().all(|item| all.contains(item));
    context.add_function("sets.contains", move |a: List, b: List| includes(&a, &b))?;
    context.add_function("sets.equivalent", move |a: List, b: List| {
        includes(&a, &b) && includes(&b, &a)
    })?;
    context.add_function("sets.intersects", |a: List, b: List| {
        a.iter().any(|item| b.contains(item))
    })
}

fn positions(args: &[CowVal]) -> Result<Vec<i64>> {
    let values = args.iter().map(|arg| Value::try_from(arg.as_ref()));
    let [Value::List(list), wanted] = &values.collect::<Result<Vec<_>>>()?[..] else {
        return Err(ExecutionError::missing_argument_or_target());
    };
    let equal = (0..).zip(list.iter()).filter(|(_, item)| *item == wanted);
    Ok(equal.map(|(position, _)| position).collect())
}

fn index<'b, 'v>(position: Option<&i64>) -> CowVal<'b, 'v> {
    CowVal::owned(CelInt::from(position.copied().unwrap_or(-1)))
}

fn order(a: &Value, b: &Value) -> Result<Ordering> {
    a.partial_cmp(b)
        .ok_or_else(|| ExecutionError::ValuesNotComparable(a.clone(), b.clone()))
}

fn extreme(name: &str, list: &[Value], wanted: Ordering) -> Result<Value> {
    let empty = || ExecutionError::function_error(name, "the list is empty");
    let mut best = list.first().ok_or_else(empty)?;
    for item in list {
        if order(item, best)? == wanted {
            best = item;
        }
    }
    Ok(best.clone())
}

fn add_regexes(context: &mut Context) -> Result<(), DeclarationError> {
    let find = |This(text): This<Text>, pattern: Text| -> Result<Value> {
        let first = matches(&text, &pattern, 1)?.pop();
        Ok(first.unwrap_or_default().into())
    };
    let find_all = |This(text): This<Text>, Arguments(args): Arguments| -> Result<Value> {
        let usage = "it takes a pattern, and maybe a limit";
        let (pattern, limit) = match &args[..] {
            [Value::String(pattern)] => (pattern, -1),
            [Value::String(pattern), Value::Int(limit)] => (pattern, *limit),
            _ => return Err(ExecutionError::function_error("findAll", usage)),
        };
        Ok(matches(&text, pattern, limit.try_into().unwrap_or(usize::MAX))?.into())
    };
    context.add_function("find", find)?;
    context.add_function("findAll", find_all)
}

fn matches(text: &str, pattern: &str, limit: usize) -> Result<Vec<String>> {
    let regex = Regex::new(pattern).map_err(|why| ExecutionError::function_error("find", why))?;
    let found = regex.find_iter(text).take(limit);
    Ok(found.map(|found| found.as_str().to_owned()).collect())
}

fn add_quantities(context: &mut Context) -> Result<(), DeclarationError> {
    fn wrap(quantity: Quantity) -> Value {
        Value::Opaque(Arc::new(quantity))
    }
    context.add_function("quantity", |value: Value| quantity(&value).map(wrap))?;
    context.add_function("isQuantity", |value: Value| quantity(&value).is_ok())?;

    type Unary = fn(Quantity) -> Option<Value>;
    let unary: [(&str, Unary); 4] = [
        ("sign", |q| Some(q.sign().into())),
        ("isInteger", |q| Some(q.to_integer().is_some().into())),
        ("asInteger", |q| q.to_integer().map(Value::Int)),
        ("asApproximateFloat", |q| Some(q.to_float().into())),
    ];
    for (name, apply) in unary {
        context.add_function(name, move |This(this): This<Value>| -> Result<Value> {
            let inexact = || ExecutionError::function_error(name, "it is no whole number");
            apply(quantity(&this)?).ok_or_else(inexact)
        })?;
    }

    type Binary = fn(Quantity, Quantity) -> Option<Value>;
    let binary: [(&str, Binary); 2] = [
        ("add", |a, b| a.checked_add(b).map(wrap)),
        ("sub", |a, b| a.checked_sub(b).map(wrap)),
    ];
    for (name, apply) in binary {
        let function = move |This(this): This<Value>, other: Value| -> Result<Value> {
            let overflow = || ExecutionError::function_error(name, "the result is too large");
            apply(quantity(&this)?, quantity(&other)?).ok_or_else(overflow)
        };
        context.add_function(name, function)?;
    }
    Ok(())
}

/// Of two versions, or of two quantities.
fn add_comparisons(context: &mut Context) -> Result<(), DeclarationError> {
    type Answer = fn(Ordering) -> Value;
    let answers: [(&str, Answer); 3] = [
        ("compareTo", |order| (order as i64).into()),
        ("isGreaterThan", |order| order.is_gt().into()),
        ("isLessThan", |order| order.is_lt().into()),
    ];
    for (name, answer) in answers {
        let function = move |This(this): This<Value>, other: Value| -> Result<Value> {
            let mixed = || ExecutionError::function_error(name, "put both sides in `semver(…)`");
            match (Version::of(&this), Version::of(&other)) {
                (Some(a), Some(b)) => Ok(answer(a.cmp(b))),
                (None, None) => Ok(answer(quantity(&this)?.cmp(&quantity(&other)?))),
                _ => Err(mixed()),
            }
        };
        context.add_function(name, function)?;
    }
    Ok(())
}

/// A custom resource may hold a quantity as a number.
fn quantity(value: &Value) -> Result<Quantity> {
    let parsed = match value {
        Value::Opaque(opaque) => opaque.downcast_ref().copied(),
        Value::String(text) => Quantity::parse(text),
        Value::Int(number) => Quantity::parse(&number.to_string()),
        Value::Float(number) => Quantity::parse(&number.to_string()),
        _ => None,
    };
    let invalid = || ExecutionError::function_error("quantity", format!("{value:?} is none"));
    parsed.ok_or_else(invalid)
}
