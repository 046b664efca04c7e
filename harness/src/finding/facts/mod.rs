//! What the rules are given to judge.

pub mod comparison;
pub mod history;
pub mod package_step;
pub mod simulated_hooks;
pub mod step;
pub mod stored_data;
pub mod user_state;
pub mod version;
