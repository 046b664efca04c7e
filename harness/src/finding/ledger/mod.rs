//! The findings of one walk, and what becomes of each.

mod accepting;
mod causes;
mod exercise;
mod failing;
mod findings;
mod fresh;
mod mending;
mod options;
mod raising;
mod review;
mod situation;
mod tracked;

pub use findings::Findings;
pub use options::ExploredChart;
