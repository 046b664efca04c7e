//! The scenario file: its format, vars, matrix and schema.

mod check;
mod count;
mod discover;
mod emit;
mod error;
mod keys;
mod matrix;
mod names;
mod node;
mod package;
mod parse;
mod plan;
mod read;
mod root;
mod schema;
mod selector;
mod sniff;
mod step;
#[cfg(test)]
mod tests;
mod vars;

pub use check::*;
pub use count::Count;
pub use discover::discover;
pub use emit::to_yaml;
pub use error::ScenarioError;
pub use matrix::Overrides;
pub use names::{is_dns_label, is_dns_subdomain};
pub use package::*;
pub use plan::{Plan, from_text};
pub use root::*;
pub use schema::schema;
pub use selector::Selector;
pub use step::*;
