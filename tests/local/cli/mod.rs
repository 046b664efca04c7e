//! The command line and `Suite`, as a user drives them.

mod accept;
mod audit;
mod chart_repository;
mod dependencies;
mod init;
mod logins;
mod needs;
pub mod old_version;
mod options;
mod outages;
mod public_api;
mod releases;
mod reports;
mod run;
mod suite;
mod verdicts;
