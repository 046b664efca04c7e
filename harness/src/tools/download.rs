//! Fetches a URL into a file, completely or not at all.

use std::io::{self, Read, Write};
use std::net::IpAddr;
use std::path::Path;
use std::sync::LazyLock;
use std::time::Duration;

use futures::FutureExt;
use http::Uri;
use tempfile::{NamedTempFile, TempPath};
use tokio::sync::mpsc;
use ureq::tls::{Certificate, RootCerts, TlsConfig};

use super::{ToolError, progress, sha256_file};
use crate::complaint::Outage;
use crate::network::NetworkFault;
use crate::outage::outlast;
use crate::process::Runner;
use crate::record::Wait;
use crate::server::Server;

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
    let folder = to.parent().unwrap_or(Path::new("."));
    let file = transfer(url, folder, &format!("the download of {url}"), runner).await?;
    let sha256 = sha256_file(&file).map_err(ToolError::writing(to))?;
    let moved = file.persist(to).map_err(io::Error::from);
    moved.map(|()| sha256).map_err(ToolError::writing(to))
}

/// Downloads `url` to a temporary file in `folder`.
pub(super) async fn transfer(
    url: &str,
    folder: &Path,
    label: &str,
    runner: &Runner,
) -> Result<TempPath, ToolError> {
    let outage = |failure: &Failure| match failure {
        Failure::Network(error) => Some(Outage {
            fault: fault(error)?,
            server: Server::name_in(url),
        }),
        Failure::Write(_) => None,
    };
    let attempt = || attempt(url, folder, label, runner);
    // Boxed, because the compiler cannot otherwise prove that the future is `Send`.
    let attempts = outlast(runner, attempt, |it| outage(it.as_ref().err()?)).boxed();
    let file = runner.stop.run_until_cancelled(attempts).await;
    let file = file.ok_or(ToolError::Stopped)?;
    file.map_err(|failure| match (outage(&failure), failure) {
        (_, Failure::Write(error)) => ToolError::writing(folder)(error),
        (Some(outage), Failure::Network(error)) => ToolError::Outage {
            url: url.into(),
            outage,
            reason: explain(&error),
        },
        (None, Failure::Network(error)) => ToolError::Download {
            url: url.into(),
            reason: explain(&error),
        },
    })
}

enum Failure {
    Write(io::Error),
    Network(ureq::Error),
}

async fn attempt(
    url: &str,
    folder: &Path,
    label: &str,
    runner: &Runner,
) -> Result<TempPath, Failure> {
    let file = std::fs::create_dir_all(folder).and_then(|()| NamedTempFile::new_in(folder));
    let mut file = file.map_err(Failure::Write)?;
    let ((sender, mut chunks), url) = (mpsc::channel(16), url.to_owned());
    // The thread only reads, so a stop need not wait for it; it ends at its next send.
    let reader = std::thread::Builder::new().spawn(move || read(&url, sender));
    let reader = reader.map_err(|error| Failure::Network(error.into()))?;
    runner.recorder.waiting(label);
    let (mut done, mut last_line) = (0, Wait::default());
    while let Some((bytes, total)) = chunks.recv().await {
        file.write_all(&bytes).map_err(Failure::Write)?;
        done += bytes.len() as u64;
        let line = progress::line(label, done, total);
        if line != last_line {
            runner.recorder.waiting(line.clone());
            last_line = line;
        }
    }
    let panicked = |_| Err(io::Error::other("the transfer broke down").into());
    (reader.join().unwrap_or_else(panicked)).map_err(Failure::Network)?;
    Ok(file.into_temp_path())
}

/// Sends each chunk of the body with the body's total length, if that is known.
fn read(url: &str, chunks: mpsc::Sender<(Vec<u8>, Option<u64>)>) -> Result<(), ureq::Error> {
    let uri: Uri = url.parse().map_err(http::Error::from)?;
    let body = agent(&uri).get(uri).call()?.into_body();
    let (total, mut body) = (body.content_length(), body.into_reader());
    let mut buffer = vec![0; 64 << 10];
    while let count @ 1.. = body.read(&mut buffer)?
        && let Ok(()) = chunks.blocking_send((buffer[..count].to_vec(), total))
    {}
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
    if is_loopback(&uri.to_string()) {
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

/// Whether the URL's host is this machine.
pub fn is_loopback(url: &str) -> bool {
    let uri = url.parse::<Uri>().unwrap_or_default();
    let host = uri.host().unwrap_or_default().trim_matches(['[', ']']);
    host.eq_ignore_ascii_case("localhost") || host.parse().is_ok_and(|ip: IpAddr| ip.is_loopback())
}

fn fault(error: &ureq::Error) -> Option<NetworkFault> {
    use io::ErrorKind::{ConnectionAborted, UnexpectedEof};
    match error {
        ureq::Error::StatusCode(429) => Some(NetworkFault::RateLimited),
        ureq::Error::StatusCode(500..) => Some(NetworkFault::ServerError),
        ureq::Error::StatusCode(408) | ureq::Error::Timeout(_) => Some(NetworkFault::Timeout),
        ureq::Error::HostNotFound => Some(NetworkFault::Dns),
        ureq::Error::ConnectionFailed => Some(NetworkFault::Connection),
        ureq::Error::Io(error) => match error.kind() {
            UnexpectedEof | ConnectionAborted => Some(NetworkFault::Connection),
            // The standard library has no kind for this.
            _ if error.to_string().contains("failed to lookup address") => Some(NetworkFault::Dns),
            _ => NetworkFault::of(&error.to_string()),
        },
        _ => None,
    }
}

fn explain(failure: &ureq::Error) -> String {
    match failure {
        ureq::Error::StatusCode(404) => {
            "the server has no such file (404). Check the address or the version.".into()
        }
        ureq::Error::StatusCode(code) => format!("the server answered with status {code}."),
        ureq::Error::Io(error) if error.kind() == io::ErrorKind::UnexpectedEof => {
            "the transfer was cut short.".into()
        }
        ureq::Error::RequireHttpsOnly(_) => "it redirects to an address without TLS.".into(),
        ureq::Error::BadUri(_) | ureq::Error::Http(_) => "it is not an HTTP address.".into(),
        other if fault(other).is_some() => format!("{other}."),
        other => format!("{other}. Check the network, HTTPS_PROXY and SSL_CERT_FILE."),
    }
}
