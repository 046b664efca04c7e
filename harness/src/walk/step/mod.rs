//! One step: its action, how that went, and what it leaves untested.

pub mod action;
pub mod action_result;
mod action_run;
pub mod attempt;
pub mod built_images;
pub mod crd_hook;
pub mod data;
pub mod doubts;
pub mod exit;
pub mod run;
pub mod stopping;
pub mod users;
