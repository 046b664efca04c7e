//! What clap's `env` lacks: empty variables, lists, and errors that name the variable.

use std::ffi::OsStr;

use clap::builder::TypedValueParser;
use clap::error::{Error, ErrorKind};
use clap::parser::ValueSource;
use clap::{Arg, Command};

use crate::report::one_line;

pub fn is_set(name: impl AsRef<OsStr>) -> bool {
    std::env::var_os(name).is_some_and(|value| !value.is_empty())
}

/// Most CI services set `CI`, and people turn that off with `CI=false`.
pub fn is_ci() -> bool {
    is_set("CI")
        && !std::env::var("CI").is_ok_and(|it| it == "0" || it.eq_ignore_ascii_case("false"))
}

/// Treats an empty variable as not set, and keeps every variable's value out of `--help`.
pub fn configure(arg: Arg) -> Arg {
    match arg.get_env() {
        Some(name) if is_set(name) => arg.hide_env(true),
        _ => arg.env(None),
    }
}

/// The values of one occurrence of a flag that can be repeated.
pub type List<T> = Vec<T>;

/// Parses a flag's value with the first function, and a variable's with the second.
#[derive(Clone)]
struct Parser<F, V>(F, V);

pub fn one<T: Clone + Send + Sync + 'static>(
    parse: fn(&str) -> Result<T, String>,
) -> impl TypedValueParser<Value = T> {
    Parser(parse, parse)
}

/// A variable cannot be repeated, so it holds a value on each line that is not blank.
pub fn list<T: Clone + Send + Sync + 'static>(
    parse: fn(&str) -> Result<T, String>,
) -> impl TypedValueParser<Value = List<T>> {
    let lines = move |text: &str| {
        let lines = text.lines().map(str::trim);
        lines.filter(|line| !line.is_empty()).map(parse).collect()
    };
    Parser(parse.map(|value| vec![value]), lines)
}

impl<F, V> TypedValueParser for Parser<F, V>
where
    F: TypedValueParser,
    V: Fn(&str) -> Result<F::Value, String> + Clone + Send + Sync + 'static,
{
    type Value = F::Value;

    fn parse_ref(&self, cmd: &Command, arg: Option<&Arg>, text: &OsStr) -> Result<F::Value, Error> {
        self.0.parse_ref(cmd, arg, text)
    }

    fn parse_ref_(
        &self,
        cmd: &Command,
        arg: Option<&Arg>,
        text: &OsStr,
        source: ValueSource,
    ) -> Result<F::Value, Error> {
        let (ValueSource::EnvVariable, Some(name)) = (source, arg.and_then(Arg::get_env)) else {
            return self.parse_ref(cmd, arg, text);
        };
        let text = text.to_str().ok_or("its value is not UTF-8".to_owned());
        text.and_then(&self.1).map_err(|why| {
            let message = format!("{}: {}\n", name.display(), one_line(&why));
            Error::raw(ErrorKind::ValueValidation, message).with_cmd(cmd)
        })
    }
}
