//! What is wrong with a render, and whether that is the chart's doing.

mod addresses;
mod blame;
mod evidence;
mod examine;
mod own_doing;
mod references;
mod server;
mod signature;
mod spread;
mod versions;

pub use blame::weigh;
pub use evidence::Evidence;
pub use examine::examine;
pub use own_doing::is_own_doing;
pub use server::Referee;
pub use signature::{Signature, Symptom};
pub use spread::spread_of;
