//! Makes a scenario from one or two packages, which then takes the ordinary walk.

pub mod earlier_releases;
mod fallbacks;
mod logins;
mod objects;
mod printed;
pub mod releases;
pub mod repository;
mod scenario;
mod settings;
pub mod source;
mod stages;
mod steps;
mod user_steps;

pub use printed::printed;
pub use settings::{Audit, Deployment, Servers, Version};
pub use stages::{Stage, Stages};
