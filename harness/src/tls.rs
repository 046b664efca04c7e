//! The TLS provider, for the API client and for downloads.

use std::sync::Arc;

use rustls::crypto::CryptoProvider;
use rustls::crypto::ring::{self, kx_group};

/// The process's provider. That is ring, unless the program has already installed another.
///
/// Call it before any TLS: rustls panics if a user's crate compiles in a second provider and none
/// was chosen.
#[allow(
    deprecated,
    reason = "ring lacks post-quantum key exchange, but builds in a fraction of aws-lc's time"
)]
pub fn provider() -> Arc<CryptoProvider> {
    let ring = CryptoProvider {
        // The default starts with P-384, which is slow, and a walk opens a connection for each kind.
        kx_groups: vec![kx_group::X25519, kx_group::SECP256R1, kx_group::SECP384R1],
        ..ring::default_provider()
    };
    // An error means that one is installed already.
    let _ = ring.clone().install_default();
    CryptoProvider::get_default().map_or(ring.into(), Arc::clone)
}
