//! What the stage `options` finds in the charts of tests/findings/options, and what it leaves alone.

mod audited;
mod cases;
mod changes;
mod halves;
mod limits;
mod quiet;
mod rules;
mod secrets;
mod versions;
