//! Tries a chart with the values that it offers.

mod exploration;
mod request;

pub use exploration::Exploration;
pub use request::{ExploreError, Explored, Obstacle, Request, Server, Version};
