//! Plain-text phrases that several outputs or sections share.

mod change_list;
mod changes;
mod events;
mod kinds;
mod users;

pub use change_list::change_list;
pub use changes::changes;
pub use events::*;
pub use kinds::{collapsed, named, prefix, rank, tally};
pub use users::*;
