//! Drives the command line and `Suite` as a user does. Walks use the `local` provider.

mod audit;
#[path = "../support/binary.rs"]
mod binary;
mod commands;
mod init;
mod input;
mod project;
mod public_api;
mod reports;
mod run;
mod selection;
#[path = "../support/shared_server.rs"]
mod shared_server;
mod suite;
