//! Audits and commands that depend on the engine or on real pulls.

mod old_version;
mod pins;
mod pulls;
mod shortcuts;
