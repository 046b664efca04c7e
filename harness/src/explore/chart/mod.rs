//! A chart as its files have it, with its subcharts. Nothing here is rendered.

mod comments;
mod crd_schemas;
mod load;
mod schema;
#[cfg(test)]
mod tests;

pub use comments::{Comments, Entry};
pub use crd_schemas::without_crd_schemas;
pub use load::{Chart, Charts, Template};
pub use schema::Schema;
