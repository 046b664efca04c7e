//! Tries a chart with the values that it offers.
//!
//! `reader` learns from the templates where each key is used, and `plan` makes probes of that.
//! `render` has Helm render them in batches, and `symptom` says what is wrong with each. `search`
//! cuts the values down, and `confirm` replays them on the untouched chart. `changes` compares
//! the keys of two versions. `early` does a part of this ahead, with no server.

mod changes;
mod chart;
mod confirm;
mod crds;
mod early;
mod exploration;
mod findings;
mod ignored;
mod leads;
mod masking;
mod model;
mod place;
mod plan;
mod reach;
mod reader;
mod render;
mod request;
mod run;
mod schedule;
mod search;
mod start;
mod symptom;
#[cfg(test)]
mod tests;
mod trials;
mod values;

pub use exploration::Exploration;
pub use request::{ExploreError, Explored, Listener, Obstacle, Request, Server, Version};
