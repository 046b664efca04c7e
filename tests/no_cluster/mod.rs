//! Tests in which no cluster starts.

mod audit;
mod cases;
pub mod chart_choice;
pub mod chart_repository;
mod commands;
#[cfg(target_os = "linux")]
pub mod files;
mod guides;
mod imports;
pub mod init;
mod input;
#[cfg(target_os = "linux")]
mod limits;
mod releases;
mod reports;
mod run;
mod secrets;
mod selection;
pub mod suite;
