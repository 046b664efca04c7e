//! What kindwalk knows of Helm: its flags, a chart's files and its errors.

pub mod chart_files;
pub mod crd_switch;
pub mod flags;
pub mod go_template;
pub mod run;
