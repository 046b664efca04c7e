//! The scenario file: its format, vars, matrix and schema.

mod check;
mod count;
mod package;
mod root;
mod selector;
mod step;

pub use check::*;
pub use count::Count;
pub use package::*;
pub use root::*;
pub use selector::Selector;
pub use step::*;
