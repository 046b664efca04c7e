//! `semver()`, as in Kubernetes' CEL. It also takes a leading `v`, and a version with fewer parts.

use std::sync::Arc;

use cel::extractors::{Arguments, This};
use cel::objects::Opaque;
use cel::{Context, DeclarationError, ExecutionError, Value};

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Version(semver::Version);

impl Opaque for Version {
    fn runtime_type_name(&self) -> &str {
        "kubernetes.Semver"
    }
}

impl Version {
    pub fn parse(text: &str) -> Option<Self> {
        let text = text.strip_prefix('v').unwrap_or(text);
        let zeros = ["", ".0", ".0.0"].into_iter();
        let mut parsed = zeros.flat_map(|zeros| format!("{text}{zeros}").parse());
        let mut version: semver::Version = parsed.next()?;
        version.build = semver::BuildMetadata::EMPTY;
        Some(Self(version))
    }

    pub(super) fn of(value: &Value) -> Option<&Self> {
        match value {
            Value::Opaque(opaque) => opaque.downcast_ref(),
            _ => None,
        }
    }
}

pub(super) fn add_functions(context: &mut Context) -> Result<(), DeclarationError> {
    // Kubernetes' second argument asks for what is always done here.
    let parse = |args: &[Value]| match args {
        [Value::String(text)] | [Value::String(text), Value::Bool(_)] => Version::parse(text),
        _ => None,
    };
    context.add_function("isSemver", move |Arguments(args): Arguments| {
        parse(&args).is_some()
    })?;
    let new = move |Arguments(args): Arguments| -> Result<Value, ExecutionError> {
        let invalid = || ExecutionError::function_error("semver", "it takes a version, as text");
        Ok(Value::Opaque(Arc::new(parse(&args).ok_or_else(invalid)?)))
    };
    context.add_function("semver", new)?;
    for (position, name) in ["major", "minor", "patch"].into_iter().enumerate() {
        let part = move |This(this): This<Value>| -> Result<i64, ExecutionError> {
            let parts = Version::of(&this).map(|Version(it)| [it.major, it.minor, it.patch]);
            let part = parts.and_then(|parts| parts[position].try_into().ok());
            part.ok_or_else(|| ExecutionError::function_error(name, "it is for a `semver(…)`"))
        };
        context.add_function(name, part)?;
    }
    Ok(())
}
