//! Drives the command line and `Suite` as a user does. Walks use the `local` provider.

mod audit;
mod commands;
mod init;
mod input;
mod needs;
mod project;
mod public_api;
mod reports;
mod run;
mod selection;
mod suite;
