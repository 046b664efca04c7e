//! What needs a second process: a kill, or another environment. Each test runs itself again.

use std::ffi::OsStr;
use std::fs;
use std::path::Path;

use super::machine::{Machine, sha256, tools_in, until};
use super::server::{Reply, Server};
use crate::process::Cmd;
use crate::tools::{Tool, download};

const SERVER: &str = "TEST_CHILD_SERVER";
const ROOT: &str = "TEST_CHILD_ROOT";

/// This same test as a child, which finds `server` in its environment.
fn this_test_as_child(server: &str) -> Cmd {
    let test = std::thread::current().name().unwrap().to_owned();
    Cmd::new(std::env::current_exe().unwrap())
        .args([&test, "--exact"])
        .env(SERVER, server)
}

async fn assert_passes(machine: &Machine, child: Cmd) {
    let ended = machine.runner.query(&child).await.unwrap();
    assert!(ended.output.contains("ok. 1 passed"), "{}", ended.output);
}

#[tokio::test]
async fn a_killed_install_is_ignored_and_does_not_block_the_next() {
    let machine = Machine::new();
    if let (Ok(server), Some(root)) = (std::env::var(SERVER), std::env::var_os(ROOT)) {
        let tools = tools_in(Path::new(&root), &server);
        let ended = tools.get(Tool::Helm, None, &machine.runner).await;
        panic!("the stalled install ended: {ended:?}");
    }
    let (asset, file) = machine.publish(Tool::Helm, "4.2.0");
    machine
        .server
        .serve(&asset.url, [Reply::Stall(file.clone()), Reply::File(file)]);
    // The child's own temporary folder goes with this one.
    let root: &OsStr = machine.root.path().as_ref();
    let child = this_test_as_child(&machine.server.url)
        .env(ROOT, root)
        .env("TMPDIR", root);
    let child = machine
        .runner
        .spawn(&child, &machine.root.path().join("log"))
        .unwrap();
    until(|| machine.server.hits(&asset.url) == 1).await;
    assert_eq!(machine.cached().len(), 1);
    assert_eq!(machine.find(Tool::Helm, "").await, None);

    let kill = async {
        machine.until_shown("another install").await;
        drop(child);
    };
    let (program, ()) = tokio::join!(machine.get(Tool::Helm, ""), kill);
    program.unwrap();
    assert_eq!(machine.cached(), ["helm-4.2.0"]);
}

#[tokio::test]
async fn a_proxy_is_used_for_all_but_loopback() {
    let machine = Machine::new();
    if let Ok(url) = std::env::var(SERVER) {
        let to = machine.root.path().join("file");
        download(&url, &to, false, &machine.runner).await.unwrap();
        download("https://files.invalid/x", &to, false, &machine.runner)
            .await
            .unwrap_err();
        return;
    }
    let (url, proxy) = (format!("{}/file", machine.server.url), Server::start());
    machine.server.serve(&url, [Reply::File("text".into())]);
    let child = this_test_as_child(&url)
        .env("NO_PROXY", "")
        .env("no_proxy", "");
    let names = ["ALL_PROXY", "all_proxy", "HTTPS_PROXY", "HTTP_PROXY"];
    assert_passes(
        &machine,
        names
            .iter()
            .fold(child, |cmd, name| cmd.env(name, &proxy.url)),
    )
    .await;
    assert_eq!(proxy.requests(), ["files.invalid:443"]);
}

#[tokio::test]
async fn tls_is_checked_against_the_users_authorities_and_never_downgraded() {
    let machine = Machine::new();
    let to = machine.root.path().join("file");
    let fetch = async |url: String| download(&url, &to, false, &machine.runner).await;
    if let Ok(server) = std::env::var(SERVER) {
        assert_eq!(
            fetch(format!("{server}/file")).await.unwrap(),
            sha256(b"text")
        );
        let error = fetch(format!("{server}/plain")).await.unwrap_err();
        assert!(error.to_string().contains("without TLS"), "{error}");
        return;
    }
    let (server, certificate) = Server::start_tls();
    let plain = Reply::Redirect(machine.server.url.clone());
    server.serve(
        &format!("{}/file", server.url),
        [Reply::File("text".into())],
    );
    server.serve(&format!("{}/plain", server.url), [plain]);
    let error = fetch(format!("{}/file", server.url)).await.unwrap_err();
    assert!(error.to_string().contains("certificate"), "{error}");

    let authorities = machine.root.path().join("ca.pem");
    fs::write(&authorities, certificate).unwrap();
    assert_passes(
        &machine,
        this_test_as_child(&server.url).env("SSL_CERT_FILE", authorities),
    )
    .await;
    assert!(machine.server.requests().is_empty());
}
