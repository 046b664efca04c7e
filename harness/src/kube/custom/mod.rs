//! Custom resources: who serves them, what is made for them, and what their status says.

mod children;
mod family;
mod operators;
mod ready;
mod signals;
mod status;

pub use children::{Chance, Children, Mismatch};
pub use family::{Family, holds_data};
pub use operators::{Scope, is_custom, pod_may};
pub use ready::{ReadyCheck, ReadyWhen};
pub use signals::{has_status, is_behind, objections, summary};
pub use status::is_unwritten;
