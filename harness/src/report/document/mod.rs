//! A page as an outline of blocks, and its writers.

pub mod html;
pub mod markdown;
pub mod outline;
