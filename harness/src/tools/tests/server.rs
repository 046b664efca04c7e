//! An HTTP server on loopback that can misbehave.

use std::collections::HashMap;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::TcpListener;
use std::sync::{Arc, Mutex};

use rustls::pki_types::PrivateKeyDer;
use rustls::{ServerConfig, ServerConnection, StreamOwned};

#[derive(Clone)]
pub enum Reply {
    File(Vec<u8>),
    /// Half of the file, and then the connection closes.
    Truncated(Vec<u8>),
    /// Half of the file, and then silence until the client leaves.
    Stall(Vec<u8>),
    Redirect(String),
    Status(u16),
}

#[derive(Clone)]
pub struct Server {
    pub url: String,
    state: Arc<Mutex<State>>,
}

#[derive(Default)]
struct State {
    replies: HashMap<String, Vec<Reply>>,
    requests: Vec<String>,
}

impl Server {
    pub fn start() -> Self {
        Self::listen(None)
    }

    /// A server with TLS, and its self-signed certificate as PEM.
    pub fn start_tls() -> (Self, String) {
        let made = rcgen::generate_simple_self_signed(["127.0.0.1".to_owned()]).unwrap();
        let key = PrivateKeyDer::try_from(made.signing_key.serialize_der()).unwrap();

        let provider = crate::tls::provider();
        let config = ServerConfig::builder_with_provider(provider)
            .with_safe_default_protocol_versions()
            .unwrap()
            .with_no_client_auth()
            .with_single_cert(vec![made.cert.der().clone()], key)
            .unwrap();
        (Self::listen(Some(Arc::new(config))), made.cert.pem())
    }

    fn listen(tls: Option<Arc<ServerConfig>>) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let scheme = if tls.is_some() { "https" } else { "http" };
        let server = Self {
            url: format!("{scheme}://{}", listener.local_addr().unwrap()),
            state: Arc::default(),
        };
        let shared = server.clone();
        std::thread::spawn(move || {
            for stream in listener.incoming().flatten() {
                let (server, tls) = (shared.clone(), tls.clone());
                std::thread::spawn(move || match tls.map(ServerConnection::new) {
                    Some(tls) => server.answer(StreamOwned::new(tls.unwrap(), stream)),
                    None => server.answer(stream),
                });
            }
        });
        server
    }

    /// Sets the replies to `url`, in order; the last one repeats.
    pub fn serve(&self, url: &str, replies: impl Into<Vec<Reply>>) {
        let path = url.strip_prefix(&self.url).unwrap().to_owned();
        self.state
            .lock()
            .unwrap()
            .replies
            .insert(path, replies.into());
    }

    pub fn requests(&self) -> Vec<String> {
        self.state.lock().unwrap().requests.clone()
    }

    pub fn hits(&self, url: &str) -> usize {
        let path = url.strip_prefix(&self.url).unwrap();
        self.requests()
            .iter()
            .filter(|observed| *observed == path)
            .count()
    }

    fn next_reply(&self, path: &str) -> Reply {
        let mut state = self.state.lock().unwrap();
        state.requests.push(path.to_owned());
        match state.replies.get_mut(path) {
            Some(replies) if replies.len() > 1 => replies.remove(0),
            Some(replies) => replies[0].clone(),
            None => Reply::Status(404),
        }
    }

    fn answer(&self, mut stream: impl Read + Write) -> io::Result<()> {
        let lines = BufReader::new(&mut stream).lines().map_while(Result::ok);
        let head: Vec<String> = lines.take_while(|line| !line.is_empty()).collect();
        let Some(path) = head.first().and_then(|line| line.split(' ').nth(1)) else {
            return Ok(());
        };
        let reply = self.next_reply(path);
        let (status, body, sent): (_, &[u8], _) = match &reply {
            Reply::File(body) => ("200 OK".into(), body, body.len()),
            Reply::Truncated(body) | Reply::Stall(body) => ("200 OK".into(), body, body.len() / 2),
            Reply::Redirect(to) => (format!("302 Found\r\nLocation: {to}"), &[], 0),
            Reply::Status(code) => (format!("{code} No"), b"sorry", 5),
        };
        let rest = format!("Content-Length: {}\r\nConnection: close", body.len());
        stream.write_all(format!("HTTP/1.1 {status}\r\n{rest}\r\n\r\n").as_bytes())?;
        stream.write_all(&body[..sent])?;
        stream.flush()?;
        if matches!(reply, Reply::Stall(_)) {
            stream.read_to_end(&mut Vec::new())?;
        }
        Ok(())
    }
}
