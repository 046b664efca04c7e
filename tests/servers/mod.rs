//! Tests that need docker-registry, nginx, openssl and helm on `PATH`. They start the servers on loopback.

mod private_sources;
