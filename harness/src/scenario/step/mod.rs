//! The keys of a step.

pub mod action;
pub mod comparison;
pub mod condition;
pub mod exercise;
pub mod explore;
pub mod history;
pub mod keys;
pub mod objects;
pub mod package_set;
pub mod patch;
