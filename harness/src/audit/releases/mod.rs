//! Chooses the audits of a team's releases: each that changed, on top of what it needs.

mod choice;
mod sides;

pub use choice::choose;
pub use sides::{Sides, SidesError};
