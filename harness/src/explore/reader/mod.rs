//! Reads templates as programs, to learn where each value is used and what guards it.
//!
//! What it learns only chooses what Helm is asked. It errs towards "read" and "unknown".

mod apis;
mod condition;
mod functions;
mod landing;
mod programs;
mod read;
mod reading;
mod state;
mod symbol;
#[cfg(test)]
mod tests;
mod walk;

pub use apis::is_served_everywhere;
pub use condition::{ALWAYS, Condition, NEVER, Test, kind_of};
pub use programs::{Program, Programs};
pub use read::read;
pub use reading::{File, Landing, Reading, Role, Site, Use};
