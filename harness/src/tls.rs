//! The TLS provider, for the API client and for downloads.

use std::sync::Arc;

use rustls::crypto::CryptoProvider;

/// The process's provider. That is ring, unless the program has already installed another.
///
/// Call it before any TLS: rustls panics if a user's crate compiles in a second provider and none
/// was chosen.
#[allow(
    deprecated,
    reason = "ring lacks post-quantum key exchange, but builds in a fraction of aws-lc's time"
)]
pub fn provider() -> Arc<CryptoProvider> {
    let ring = rustls::crypto::ring::default_provider();
    // An error means that one is installed already.
    let _ = ring.clone().install_default();
    CryptoProvider::get_default().map_or(ring.into(), Arc::clone)
}
