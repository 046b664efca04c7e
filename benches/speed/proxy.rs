//! Writes to a walk's cluster without starting a program for each write.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::path::Path;
use std::process::{Child, Command, Stdio};

pub struct Proxy {
    kubectl: Child,
    address: String,
}

impl Proxy {
    pub fn start(kubeconfig: &Path) -> Self {
        let mut command = Command::new("kubectl");
        command
            .args(["proxy", "--port=0", "--kubeconfig"])
            .arg(kubeconfig);
        let mut kubectl = command.stdout(Stdio::piped()).spawn().unwrap();
        let mut line = String::new();
        BufReader::new(kubectl.stdout.as_mut().unwrap())
            .read_line(&mut line)
            .unwrap();
        let address = line.split_whitespace().last().unwrap().to_owned();
        Self { kubectl, address }
    }

    pub fn create_config_map(&self, name: &str) {
        let body =
            serde_json::json!({"metadata": {"name": name}, "data": {"text": "x".repeat(500)}})
                .to_string();
        let request = format!(
            "POST /api/v1/namespaces/default/configmaps HTTP/1.0\r\nHost: localhost\r\n\
             Content-Type: application/json\r\nContent-Length: {}\r\n\r\n{body}",
            body.len()
        );
        let (mut stream, mut reply) = (TcpStream::connect(&self.address).unwrap(), String::new());
        stream.write_all(request.as_bytes()).unwrap();
        stream.read_to_string(&mut reply).unwrap();
        assert!(reply.starts_with("HTTP/1.0 201"), "{reply}");
    }
}

impl Drop for Proxy {
    fn drop(&mut self) {
        self.kubectl.kill().unwrap();
        self.kubectl.wait().unwrap();
    }
}
