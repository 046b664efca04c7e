//! Walks a Kubernetes package through its life on a throwaway cluster.

mod api;
mod check;
mod cluster;
mod finding;
mod manifest;
mod model;
mod package;
mod process;
mod record;
mod report;
mod scenario;
mod tools;
mod walk;
