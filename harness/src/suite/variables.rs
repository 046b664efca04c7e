//! Reads the `KINDWALK_*` variables. An empty one counts as not set.

use std::env::{self, VarError};

use super::Failure;

type Parser<T> = fn(&str) -> Result<T, String>;

/// Gives `flag` the variable's value, unless it has one.
pub fn fill<T>(flag: &mut Option<T>, name: &str, parse: Parser<T>) -> Result<(), Failure> {
    if flag.is_none()
        && let Some(text) = text(name)?
    {
        *flag = Some(parse(&text).map_err(|why| bad(name, &why))?);
    }
    Ok(())
}

/// The same for a flag that can be repeated.
pub fn fill_list<T>(
    flag: &mut Vec<T>,
    name: &str,
    separator: char,
    parse: Parser<T>,
) -> Result<(), Failure> {
    if flag.is_empty()
        && let Some(text) = text(name)?
    {
        let items = text.split([separator, '\n']).map(str::trim);
        let items = items.filter(|item| !item.is_empty()).map(parse);
        *flag = items
            .collect::<Result<_, _>>()
            .map_err(|why| bad(name, &why))?;
    }
    Ok(())
}

/// The same for a flag that takes no value.
pub fn fill_switch(flag: &mut bool, name: &str) -> Result<(), Failure> {
    let mut given = flag.then_some(true);
    fill(&mut given, name, switch)?;
    *flag = given.unwrap_or_default();
    Ok(())
}

pub fn switch(text: &str) -> Result<bool, String> {
    match text.to_ascii_lowercase().as_str() {
        "1" | "true" | "yes" | "on" => Ok(true),
        "0" | "false" | "no" | "off" => Ok(false),
        _ => Err(format!("`{text}` is neither true nor false; use 1 or 0")),
    }
}

pub fn is_set(name: &str) -> bool {
    env::var_os(name).is_some_and(|value| !value.is_empty())
}

fn text(name: &str) -> Result<Option<String>, Failure> {
    match env::var(name) {
        Ok(text) => Ok(Some(text).filter(|text| !text.is_empty())),
        Err(VarError::NotPresent) => Ok(None),
        Err(VarError::NotUnicode(_)) => Err(bad(name, "its value is not UTF-8")),
    }
}

fn bad(name: &str, why: &str) -> Failure {
    Failure::input(format!("{name}: {why}"))
}
