//! Drives the command line and `Suite` as a user does. Walks run on the local provider.

mod audit;
#[path = "../support/binary.rs"]
mod binary;
mod commands;
mod init;
mod input;
mod project;
mod reports;
mod run;
mod selection;
mod suite;
