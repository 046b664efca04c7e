//! Keys that change nothing: those that the chart offers, and those that the user gave.

mod claim;
mod forms;
mod given;
mod misplaced;
mod offered;
mod spelling;
mod unread;

pub use claim::{Claim, other_than};
pub use given::given_values;
pub use offered::offered_keys;
pub use unread::may_be_read_unseen;
