//! A chart repository on loopback that notes each request, and can be told to answer otherwise.

use std::io::{BufRead, BufReader, Write};
use std::net::{TcpListener, TcpStream};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use super::project::Project;

#[derive(Clone, Debug)]
pub struct Request {
    pub path: String,
    pub has_login: bool,
}

pub enum Reply {
    /// From the folder, or 404.
    File,
    Status(u16),
    Redirect(String),
    Text(String),
    HangUp,
}

pub struct ChartServer {
    pub url: String,
    requests: Arc<Mutex<Vec<Request>>>,
}

impl ChartServer {
    /// `reply` also gets how often that path was asked for before.
    pub fn start(
        project: &Project,
        reply: impl Fn(&Request, usize) -> Reply + Send + 'static,
    ) -> Self {
        Self::of_folder(project.path(".ignored/served"), reply)
    }

    fn of_folder(
        folder: PathBuf,
        reply: impl Fn(&Request, usize) -> Reply + Send + 'static,
    ) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let url = format!("http://{}", listener.local_addr().unwrap());
        let requests = Arc::<Mutex<Vec<Request>>>::default();
        let log = requests.clone();
        std::thread::spawn(move || {
            for stream in listener.incoming().flatten() {
                let (request, mut log) = (read(&stream), log.lock().unwrap());
                let earlier = log.iter().filter(|it| it.path == request.path).count();
                let file = folder.join(request.path.trim_start_matches('/'));
                answer(stream, reply(&request, earlier), &file);
                log.push(request);
            }
        });
        Self { url, requests }
    }

    /// It answers 401 to a request with no login.
    pub fn private(project: &Project) -> Self {
        Self::start(project, |request, _| match request.has_login {
            true => Reply::File,
            false => Reply::Status(401),
        })
    }

    /// Those since the last call.
    pub fn take_requests(&self) -> Vec<Request> {
        std::mem::take(&mut self.requests.lock().unwrap())
    }
}

/// Serves the folder's files until the tests end, and returns the URL.
pub fn serve(folder: &Path) -> String {
    ChartServer::of_folder(folder.to_owned(), |_, _| Reply::File).url
}

impl Project {
    /// Gives every [`ChartServer`] of this project these charts, each as a name and a version.
    pub fn publish(&self, charts: &[(&str, &str)]) {
        let mut index = serde_json::json!({"apiVersion": "v1", "entries": {}});
        for (name, version) in charts {
            self.pack(name, version, ".ignored/served");
            std::fs::remove_dir_all(self.path(name)).unwrap();
            let url = format!("{name}-{version}.tgz");
            let entry = serde_json::json!({"apiVersion": "v2", "name": name, "version": version, "urls": [url]});
            let entries = &mut index["entries"][name];
            let earlier = entries.as_array().cloned().unwrap_or_default();
            *entries = [earlier, vec![entry]].concat().into();
        }
        self.write(".ignored/served/index.yaml", index.to_string());
    }
}

fn read(stream: &TcpStream) -> Request {
    let lines = BufReader::new(stream).lines().map_while(Result::ok);
    let head = Vec::from_iter(lines.take_while(|line| !line.is_empty()));
    let path = head.first().and_then(|line| line.split(' ').nth(1));
    Request {
        path: path.unwrap_or_default().to_owned(),
        has_login: (head.iter()).any(|it| it.to_lowercase().starts_with("authorization:")),
    }
}

fn answer(mut stream: TcpStream, reply: Reply, file: &Path) {
    let (status, body) = match (reply, std::fs::read(file)) {
        (Reply::File, Ok(body)) => ("200 OK".into(), body),
        (Reply::File, Err(_)) => ("404 Not Found".into(), Vec::new()),
        (Reply::Status(code), _) => (format!("{code} No"), Vec::new()),
        (Reply::Redirect(to), _) => (format!("302 Found\r\nLocation: {to}"), Vec::new()),
        (Reply::Text(text), _) => ("200 OK".into(), text.into_bytes()),
        (Reply::HangUp, _) => return,
    };
    let length = body.len();
    let head =
        format!("HTTP/1.1 {status}\r\nContent-Length: {length}\r\nConnection: close\r\n\r\n");
    let _ = stream.write_all(&[head.as_bytes(), &body].concat());
}
