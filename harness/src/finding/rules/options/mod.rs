//! Rules on a chart's options. An exploration finds their faults, and has them drafted here.

pub mod duplicate_key;
mod fault;
pub mod not_portable;
pub mod option_breaks_render;
pub mod option_ignored;
pub mod option_makes_invalid_object;
pub mod option_misses_objects;
mod shown;
pub mod value_ignored;
pub mod values_breaking_change;

pub use fault::{Fault, Objection, Spread};
pub use option_ignored::{IgnoredKey, Why};
pub use shown::{Elsewhere, Shown, Weight};
