use std::fs;

use super::machine::{Machine, names_in, sha256};
use super::server::Reply;
use crate::tools::{ToolError, download, sha256_file};

fn body() -> Vec<u8> {
    (0..300_000u32).map(|n| (n % 251) as u8).collect()
}

async fn fetch(machine: &Machine, replies: &[Reply]) -> Result<String, ToolError> {
    let url = format!("{}/file", machine.server.url);
    machine.server.serve(&url, replies);
    download(
        &url,
        &machine.root.path().join("file"),
        false,
        &machine.runner,
    )
    .await
}

#[tokio::test]
async fn a_download_returns_its_checksum() {
    let machine = Machine::new();
    let sum = fetch(&machine, &[Reply::File(body())]).await.unwrap();
    let file = machine.root.path().join("file");
    assert_eq!(fs::read(&file).unwrap(), body());
    assert_eq!(
        [sum, sha256_file(&file).unwrap()],
        [sha256(&body()), sha256(&body())]
    );
    assert_eq!(names_in(machine.root.path()), ["file"]);
}

#[tokio::test]
async fn a_truncated_transfer_leaves_the_old_file_and_nothing_else() {
    let machine = Machine::new();
    fs::write(machine.root.path().join("file"), "old").unwrap();
    let error = fetch(&machine, &[Reply::Truncated(body())])
        .await
        .unwrap_err();
    assert!(error.to_string().contains("cut short"), "{error}");
    assert_eq!(fs::read(machine.root.path().join("file")).unwrap(), b"old");
    assert_eq!(names_in(machine.root.path()), ["file"]);
}

#[tokio::test]
async fn a_transient_failure_is_retried_from_the_start() {
    let replies = [
        Reply::Status(503),
        Reply::Truncated(body()),
        Reply::File(body()),
    ];
    assert_eq!(
        fetch(&Machine::new(), &replies).await.unwrap(),
        sha256(&body())
    );
}

#[tokio::test]
async fn a_missing_file_is_requested_once() {
    let machine = Machine::new();
    let error = fetch(&machine, &[Reply::Status(404)]).await.unwrap_err();
    assert!(
        error
            .to_string()
            .contains("/file: the server has no such file (404)"),
        "{error}"
    );
    assert_eq!(machine.server.requests(), ["/file"]);
    assert!(names_in(machine.root.path()).is_empty());
}

#[tokio::test]
async fn redirects_are_followed_up_to_a_limit() {
    let machine = Machine::new();
    let replies = [Reply::Redirect("/file".into()), Reply::File(body())];
    assert_eq!(fetch(&machine, &replies).await.unwrap(), sha256(&body()));
    let error = fetch(&machine, &replies[..1]).await.unwrap_err();
    assert!(error.to_string().contains("redirects"), "{error}");
}

#[tokio::test]
async fn a_stop_ends_a_stalled_transfer_and_leaves_nothing() {
    let machine = Machine::new();
    let stop = async {
        machine.until_shown("50%").await;
        machine.runner.stop.cancel();
    };
    let replies = [Reply::Stall(body())];
    let (result, ()) = tokio::join!(fetch(&machine, &replies), stop);
    assert!(matches!(result, Err(ToolError::Stopped)), "{result:?}");
    assert!(names_in(machine.root.path()).is_empty());
}

#[tokio::test]
async fn offline_sends_no_request() {
    let machine = Machine::new();
    let to = machine.root.path().join("file");
    let error = download(&machine.server.url, &to, true, &machine.runner)
        .await
        .unwrap_err();
    assert!(error.to_string().contains("without --offline"), "{error}");
    assert!(machine.server.requests().is_empty());
}
