//! Small manifests, and a server for them.

use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;
use std::path::Path;

use crate::support::walk::Walked;

pub fn config_map(name: &str, metadata: &str) -> String {
    format!("---\napiVersion: v1\nkind: ConfigMap\nmetadata: {{name: {name}, {metadata}}}\n")
}

pub fn job(metadata: &str) -> String {
    format!(
        "---\napiVersion: batch/v1\nkind: Job\nmetadata: {{{metadata}}}\n\
         spec: {{template: {{spec: {{restartPolicy: Never, containers: [{{name: main, image: 'busybox:1.37'}}]}}}}}}\n"
    )
}

pub fn hook(phase: &str, weight: i32, policy: &str) -> String {
    format!(
        "annotations: {{helm.sh/hook: '{phase}', helm.sh/hook-weight: '{weight}', helm.sh/hook-delete-policy: '{policy}'}}"
    )
}

pub fn chart_yaml(name: &str, version: &str) -> String {
    format!("apiVersion: v2\nname: {name}\nversion: {version}\n")
}

/// Serves the folder's files on loopback until the test ends, and returns the URL.
pub fn serve(folder: &Path) -> String {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let (url, folder) = (
        format!("http://{}", listener.local_addr().unwrap()),
        folder.to_owned(),
    );
    std::thread::spawn(move || {
        for mut stream in listener.incoming().flatten() {
            let lines = BufReader::new(&stream).lines().map_while(Result::ok);
            let head: Vec<String> = lines.take_while(|line| !line.is_empty()).collect();
            let path = head
                .first()
                .and_then(|line| line.split(' ').nth(1))
                .unwrap_or_default();
            let (status, body) = match std::fs::read(folder.join(path.trim_start_matches('/'))) {
                Ok(body) => ("200 OK", body),
                Err(_) => ("404 Not Found", Vec::new()),
            };
            let head = format!(
                "HTTP/1.1 {status}\r\nContent-Length: {}\r\nConnection: close\r\n\r\n",
                body.len()
            );
            let _ = stream.write_all(&[head.as_bytes(), &body].concat());
        }
    });
    url
}

/// One text field of each event of that type in the step.
pub fn fields<'a>(walked: &'a Walked, step: &str, event: &str, field: &str) -> Vec<&'a str> {
    walked
        .events_in(step, event)
        .iter()
        .map(|event| event[field].as_str().unwrap())
        .collect()
}
