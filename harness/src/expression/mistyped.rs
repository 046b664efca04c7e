//! `self.spec.replicas != "1"` is true in untyped CEL even for one replica. Here it is an error.
//!
//! Other values of two types just differ, as an int-or-string field needs.

use cel::common::ast::{EntryExpr, Expr, operators};
use cel::common::types::{CelBool, DYN_TYPE};
use cel::common::value::CowVal;
use cel::{DeclarationError, Env, ExecutionError, IdedExpr, Value};

/// No expression can name it.
pub(super) const DIFFERS: &str = "@differs";

pub fn add_overload(env: &mut Env) -> Result<(), DeclarationError> {
    env.add_overload(DIFFERS, DIFFERS, vec![DYN_TYPE, DYN_TYPE], |args| {
        let [a, b] = &args[..] else {
            return Err(ExecutionError::invalid_argument_count(2, args.len()));
        };
        let differs = !a.equals(b.as_ref());
        if differs && spelling(a).is_some_and(|text| Some(text) == spelling(b)) {
            let why = "the two sides differ only in that one is text; add or remove the quotes";
            return Err(ExecutionError::function_error("!=", why));
        }
        Ok(CowVal::owned(CelBool::from(differs)))
    })
}

fn spelling(value: &CowVal) -> Option<String> {
    match Value::try_from(value.as_ref()).ok()? {
        Value::String(text) => Some(text.to_string()),
        Value::Int(number) => Some(number.to_string()),
        Value::Float(number) => Some(number.to_string()),
        Value::Bool(truth) => Some(truth.to_string()),
        _ => None,
    }
}

pub fn guard_inequalities(expression: &mut IdedExpr) {
    let parts: Vec<&mut IdedExpr> = match &mut expression.expr {
        Expr::Call(call) => {
            if call.func_name == operators::NOT_EQUALS {
                call.func_name = DIFFERS.into();
            }
            let target = call.target.as_deref_mut();
            call.args.iter_mut().chain(target).collect()
        }
        Expr::Comprehension(each) => vec![
            &mut each.iter_range,
            &mut each.accu_init,
            &mut each.loop_step,
            &mut each.result,
        ],
        Expr::List(list) => list.elements.iter_mut().collect(),
        Expr::Map(map) => {
            let values = map.entries.iter_mut().map(|entry| match &mut entry.expr {
                EntryExpr::MapEntry(entry) => &mut entry.value,
                EntryExpr::StructField(field) => &mut field.value,
            });
            values.collect()
        }
        Expr::Select(select) => vec![&mut select.operand],
        _ => Vec::new(),
    };
    parts.into_iter().for_each(guard_inequalities);
}
