//! CEL expressions over an object or over vars, with the functions of CRD validation rules. No I/O.

mod comparisons;
mod library;
mod mistyped;
#[cfg(test)]
mod tests;
mod version;

use std::collections::HashMap;
use std::fmt;
use std::sync::{Arc, LazyLock};

use cel::ExecutionError::{NoSuchKey, UndeclaredReference};
use cel::{Context, DeclarationError, Env, IdedExpr, Value};
use serde_json::Value as Json;

pub use comparisons::{Comparison, Operator};
pub use version::Version;

static LANGUAGE: LazyLock<Result<Language, DeclarationError>> = LazyLock::new(Language::new);

/// Of two with one name, the later counts.
pub type Variables<'a> = [(&'a str, &'a Json)];

struct Language {
    env: Arc<Env>,
    functions: Context<'static, 'static>,
}

impl Language {
    fn new() -> Result<Self, DeclarationError> {
        let mut env = Env::stdlib();
        env.add_extension(library::add_overloads)?;
        env.add_extension(mistyped::add_overload)?;
        let env = Arc::new(env);
        let mut functions = Context::with_env(env.clone());
        library::add_functions(&mut functions)?;
        Ok(Self { env, functions })
    }

    fn get() -> Result<&'static Self, String> {
        let language = LANGUAGE.as_ref();
        language.map_err(|error| format!("CEL cannot be set up: {error}"))
    }
}

/// Compiled once, and cheap to clone.
#[derive(Clone, Debug)]
pub struct Expression {
    source: Arc<str>,
    root: Arc<IdedExpr>,
}

#[derive(Debug, thiserror::Error)]
pub enum EvaluationError {
    #[error("is not true or false")]
    NotBoolean,
    /// It names a key or a function, and holds no value.
    #[error("fails: {0}")]
    Unknown(String),
    /// It may quote the object's values.
    #[error("fails: {0}")]
    Other(String),
}

impl Expression {
    /// Refuses an expression that says nothing of the object.
    pub fn over_self(self) -> Result<Self, String> {
        if !self.names("self") {
            return Err("the CEL expression never looks at `self`, which is the object".into());
        }
        Ok(self)
    }

    pub fn parse(source: &str) -> Result<Self, String> {
        let compiled = Language::get()?.env.compile(source);
        let program = compiled.map_err(|errors| match errors.errors.first() {
            Some(error) => {
                let cause = error.msg.split(" expecting {").next().unwrap_or_default();
                format!("not valid CEL, at column {}: {cause}", error.pos.1)
            }
            None => "not valid CEL".into(),
        })?;
        let mut root = program.expression().clone();
        mistyped::guard_inequalities(&mut root);
        Ok(Self {
            source: source.into(),
            root: root.into(),
        })
    }

    pub fn names(&self, variable: &str) -> bool {
        self.root.references().has_variable(variable)
    }

    pub fn evaluate(&self, object: &Json) -> Result<bool, EvaluationError> {
        self.evaluate_with(&[("self", object)])
    }

    pub fn comparisons(&self, variables: &Variables) -> Vec<Comparison> {
        let mut found = Vec::new();
        if let Ok(scope) = scope_of(variables) {
            comparisons::collect(&self.root, &scope, &mut found);
        }
        found
    }

    pub fn evaluate_with(&self, variables: &Variables) -> Result<bool, EvaluationError> {
        let scope = scope_of(variables).map_err(EvaluationError::Unknown)?;
        match scope.resolve(&self.root) {
            Ok(Value::Bool(truth)) => Ok(truth),
            Ok(_) => Err(EvaluationError::NotBoolean),
            Err(error @ (NoSuchKey(_) | UndeclaredReference(_))) => {
                Err(EvaluationError::Unknown(error.to_string()))
            }
            Err(error) => Err(EvaluationError::Other(error.to_string())),
        }
    }
}

impl fmt::Display for Expression {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.source)
    }
}

fn scope_of(variables: &Variables) -> Result<Context<'static, 'static>, String> {
    let mut scope = Language::get()?.functions.new_inner_scope();
    for &(name, value) in variables {
        scope.add_variable_from_value(name, to_cel(value));
    }
    Ok(scope)
}

/// Whole numbers are signed, as in Kubernetes' own CEL; serde would make them unsigned.
fn to_cel(value: &Json) -> Value {
    match value {
        Json::Null => Value::Null,
        Json::Bool(value) => (*value).into(),
        Json::Number(number) => match number.as_i64() {
            Some(whole) => whole.into(),
            None => number.as_f64().unwrap_or(f64::NAN).into(),
        },
        Json::String(value) => value.as_str().into(),
        Json::Array(items) => items.iter().map(to_cel).collect::<Vec<_>>().into(),
        Json::Object(fields) => {
            let fields = fields.iter().map(|(k, v)| (k.clone(), to_cel(v)));
            fields.collect::<HashMap<_, _>>().into()
        }
    }
}
