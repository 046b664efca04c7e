//! Tests that need Docker, with node images of Kubernetes 1.32.3 and of a newer version, `busybox:1.37`
//! and `alpine/kubectl:1.34.1`. Those of pulls also need docker-registry and nginx on `PATH`.

mod checks;
mod cli;
mod findings;
mod guides;
mod parity;
mod safety;
