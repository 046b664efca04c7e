//! What docs/reference/safety.md promises, where the cluster is made of containers.

mod machines;
mod teardown;
