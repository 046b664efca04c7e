//! What is wrong with a render, and whether that is the chart's doing.

mod blame;
mod examine;
mod references;
mod server;
mod signature;
mod spread;
mod versions;

pub use blame::{is_own_doing, weigh};
pub use examine::{Evidence, examine};
pub use server::Referee;
pub use signature::{Signature, Symptom};
pub use spread::spread_of;
