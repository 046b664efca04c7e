//! Waits for an operator to deal with the user's custom resources, and exercises it with copies of them.

mod audit_tail;
mod context;
pub mod exercise;
mod object_wait;
mod plan;
mod pods;
mod pulse;
mod user_object;
mod user_objects;

pub use context::OperatorContext;
pub use user_objects::UserObjects;
