//! Walks a Kubernetes package through its life on a throwaway cluster.

mod api;
mod check;
mod finding;
mod manifest;
mod model;
mod process;
mod record;
mod report;
mod scenario;
mod tools;
