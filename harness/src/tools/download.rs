//! Fetches a URL into a file, completely or not at all.

use std::io::{self, Read, Write};
use std::net::IpAddr;
use std::path::Path;
use std::sync::LazyLock;
use std::time::Duration;

use http::Uri;
use sha2::{Digest, Sha256};
use tokio::sync::mpsc;
use ureq::tls::{Certificate, RootCerts, TlsConfig};

use super::{ToolError, progress};
use crate::process::Runner;

const MAX_ATTEMPTS: u32 = 3;
const RETRY_DELAY: Duration = Duration::from_millis(250);
const READ_TIMEOUT: Duration = Duration::from_secs(60);
const CONNECT_TIMEOUT: Duration = Duration::from_secs(20);

/// Downloads `url` to `to` and returns its SHA-256 in hex. On failure `to` is as it was.
pub async fn download(
    url: &str,
    to: &Path,
    offline: bool,
    runner: &Runner,
) -> Result<String, ToolError> {
    if offline {
        return Err(ToolError::OfflineDownload { url: url.into() });
    }
    transfer(url, to, &format!("the download of {url}"), runner).await
}

pub(super) async fn transfer(
    url: &str,
    to: &Path,
    label: &str,
    runner: &Runner,
) -> Result<String, ToolError> {
    let attempts = async {
        let mut attempts_made = 1;
        loop {
            match attempt(url, to, label, runner).await? {
                Ok(sha256) => return Ok(sha256),
                Err(failure) if attempts_made < MAX_ATTEMPTS && is_transient(&failure) => {
                    tokio::time::sleep(RETRY_DELAY * attempts_made).await;
                    attempts_made += 1;
                }
                Err(failure) => {
                    let (url, reason) = (url.into(), explain(&failure));
                    return Err(ToolError::Download { url, reason });
                }
            }
        }
    };
    let ended = runner.stop.run_until_cancelled(attempts).await;
    ended.unwrap_or(Err(ToolError::Stopped))
}

enum Chunk {
    Length(Option<u64>),
    Bytes(Vec<u8>),
    End(Result<(), ureq::Error>),
}

/// The outer error is from writing the file, and the inner one from the network.
async fn attempt(
    url: &str,
    to: &Path,
    label: &str,
    runner: &Runner,
) -> Result<Result<String, ureq::Error>, ToolError> {
    let folder = to.parent().unwrap_or(Path::new("."));
    let mut file = std::fs::create_dir_all(folder)
        .and_then(|()| tempfile::NamedTempFile::new_in(folder))
        .map_err(ToolError::writing(folder))?;
    let (sender, mut chunks) = mpsc::channel(16);
    let address = url.to_owned();
    // The thread only reads, so a stop need not wait for it; it ends at its next send.
    let reader = std::thread::Builder::new().spawn(move || {
        let _ = sender.blocking_send(Chunk::End(read(&address, &sender)));
    });
    if let Err(error) = reader {
        return Ok(Err(error.into()));
    }
    runner.recorder.waiting(label);
    let (mut hash, mut done, mut total, mut last_line) = (Sha256::new(), 0, None, String::new());
    loop {
        match chunks.recv().await {
            Some(Chunk::Length(length)) => total = length,
            Some(Chunk::Bytes(bytes)) => {
                file.write_all(&bytes).map_err(ToolError::writing(to))?;
                hash.update(&bytes);
                done += bytes.len() as u64;
                let line = progress::line(label, done, total);
                if line != last_line {
                    runner.recorder.waiting(&line);
                    last_line = line;
                }
            }
            Some(Chunk::End(Ok(()))) => break,
            Some(Chunk::End(Err(failure))) => return Ok(Err(failure)),
            None => return Ok(Err(io::Error::other("the transfer broke down").into())),
        }
    }
    file.persist(to)
        .map_err(|failed| ToolError::writing(to)(failed.error))?;
    Ok(Ok(hex::encode(hash.finalize())))
}

fn read(url: &str, chunks: &mpsc::Sender<Chunk>) -> Result<(), ureq::Error> {
    let uri: Uri = url.parse().map_err(http::Error::from)?;
    let body = agent(&uri).get(uri).call()?.into_body();
    let mut chunk = Chunk::Length(body.content_length());
    let mut body = body.into_reader();
    let mut buffer = vec![0; 64 << 10];
    while chunks.blocking_send(chunk).is_ok() {
        match body.read(&mut buffer)? {
            0 => break,
            count => chunk = Chunk::Bytes(buffer[..count].to_vec()),
        }
    }
    Ok(())
}

fn agent(uri: &Uri) -> ureq::Agent {
    let is_https = uri.scheme_str() == Some("https");
    let tls = TlsConfig::builder()
        .root_certs(ROOTS.clone())
        .unversioned_rustls_crypto_provider(crate::tls::provider());
    let mut config = ureq::Agent::config_builder()
        .user_agent(concat!("kindwalk/", env!("CARGO_PKG_VERSION")))
        // A redirect must not take the encryption away.
        .https_only(is_https)
        .timeout_resolve(Some(CONNECT_TIMEOUT))
        .timeout_connect(Some(CONNECT_TIMEOUT))
        .timeout_per_read(Some(READ_TIMEOUT))
        .tls_config(tls.build());
    if is_loopback(uri) {
        config = config.proxy(None);
    }
    config.build().into()
}

/// The system's root certificates, or those of `SSL_CERT_FILE`; Mozilla's on a system that has none.
static ROOTS: LazyLock<RootCerts> = LazyLock::new(|| {
    let found = rustls_native_certs::load_native_certs().certs;
    if found.is_empty() {
        return RootCerts::WebPki;
    }
    found
        .iter()
        .map(|der| Certificate::from_der(der).to_owned())
        .into()
});

fn is_loopback(uri: &Uri) -> bool {
    let host = uri.host().unwrap_or_default().trim_matches(['[', ']']);
    host.eq_ignore_ascii_case("localhost") || host.parse().is_ok_and(|ip: IpAddr| ip.is_loopback())
}

fn is_transient(failure: &ureq::Error) -> bool {
    use io::ErrorKind::{ConnectionAborted, ConnectionReset, UnexpectedEof};
    match failure {
        ureq::Error::StatusCode(code) => *code >= 500 || *code == 429,
        ureq::Error::Io(error) => {
            matches!(
                error.kind(),
                UnexpectedEof | ConnectionReset | ConnectionAborted
            )
        }
        _ => false,
    }
}

fn explain(failure: &ureq::Error) -> String {
    match failure {
        ureq::Error::StatusCode(404) => {
            "the server has no such file (404). Check the address or the version.".into()
        }
        ureq::Error::StatusCode(code) => format!("the server answered with status {code}."),
        ureq::Error::Io(error) if error.kind() == io::ErrorKind::UnexpectedEof => {
            "the transfer was cut short. Try again.".into()
        }
        ureq::Error::RequireHttpsOnly(_) => "it redirects to an address without TLS.".into(),
        ureq::Error::BadUri(_) | ureq::Error::Http(_) => "it is not an HTTP address.".into(),
        other => format!("{other}. Check the network, HTTPS_PROXY and SSL_CERT_FILE."),
    }
}
