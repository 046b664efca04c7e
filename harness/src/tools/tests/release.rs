use std::fs;

use super::machine::{Machine, fake_program, names_in, sha256, tar_gz};
use super::server::Reply;
use crate::tools::release::Platform;
use crate::tools::version::parse_version;
use crate::tools::{Tool, ToolError, installable};

const SERVERS: [Tool; 3] = [
    Tool::KubeApiserver,
    Tool::KubeControllerManager,
    Tool::KubeScheduler,
];

async fn assert_refused(machine: &Machine, tool: Tool, why: &str) {
    let error = machine.get(tool, "").await.unwrap_err().to_string();
    assert!(error.contains(why), "{error}");
    assert_eq!(machine.cached(), [""; 0]);
    let notices = machine.observed.notices.lock().unwrap();
    assert!(!notices.iter().any(|it| it.starts_with("Installed")));
}

#[tokio::test]
async fn each_release_layout_installs_once() {
    let pins = [
        (Tool::Kind, "0.33.0"),
        (Tool::Kubectl, "1.34.3"),
        (Tool::Helm, "4.2.0"),
        (Tool::Etcd, "3.5.16"),
    ];
    for (tool, version) in pins
        .into_iter()
        .filter(|(tool, _)| installable(*tool).is_ok())
    {
        let machine = Machine::new();
        machine.publish(tool, version);
        assert_eq!(machine.find(tool, "").await, None);
        let program = machine.get(tool, "").await.unwrap();
        assert!(
            program
                .path
                .starts_with(machine.root.path().join("home/tools"))
        );
        assert_eq!(Some(program.version), parse_version(version));
        assert_eq!(
            fs::read_to_string(&program.path).unwrap(),
            fake_program(tool, version)
        );
        assert_eq!(names_in(program.path.parent().unwrap()), [tool.name()]);
        assert_eq!(machine.get(tool, "").await.unwrap(), program);
        assert_eq!(machine.cached(), [format!("{tool}-{version}")]);
        assert_eq!(machine.server.requests().len(), 2);
        assert_eq!(machine.observed.notices.lock().unwrap().len(), 1);
        let full = format!("the download of {tool} {version} [##########] 100%");
        assert_eq!(
            machine
                .observed
                .waits
                .lock()
                .unwrap()
                .iter()
                .filter(|line| **line == full)
                .count(),
            1
        );
    }
}

#[tokio::test]
#[cfg_attr(
    not(target_os = "linux"),
    ignore = "the servers are built only for Linux"
)]
async fn the_control_plane_is_one_install_at_a_minors_newest_patch() {
    let machine = Machine::new();
    let stable = format!("{}/dl.k8s.io/release/stable-1.32.txt", machine.server.url);
    machine
        .server
        .serve(&stable, [Reply::File("v1.32.9\n".into())]);
    machine.publish(SERVERS[0], "1.32.9");
    machine.publish(SERVERS[1], "1.32.9");
    assert!(machine.get(SERVERS[0], "1.32").await.is_err());
    assert_eq!(machine.cached(), [""; 0]);

    machine.publish(SERVERS[2], "1.32.9");
    let server = machine.get(SERVERS[0], "1.32").await.unwrap();
    assert_eq!(
        names_in(server.path.parent().unwrap()),
        SERVERS.map(Tool::name)
    );
    assert!(machine.find(SERVERS[2], "1.32.9").await.is_some());
    assert_eq!(machine.find(SERVERS[2], "1.32.8").await, None);
}

#[tokio::test]
async fn a_bad_transfer_installs_nothing_and_a_redirected_one_does() {
    for (tool, version) in [(Tool::Kubectl, "1.34.3"), (Tool::Helm, "4.2.0")] {
        let machine = Machine::new();
        let (asset, file) = machine.publish(tool, version);
        let faults = [
            (
                Reply::File([&file[..], b"\n"].concat()),
                "but its makers publish",
            ),
            (Reply::Truncated(file.clone()), "cut short"),
            (Reply::Status(404), "(404)"),
        ];
        for (reply, why) in faults {
            machine.server.serve(&asset.url, [reply]);
            assert_refused(&machine, tool, why).await;
        }
        let elsewhere = format!("{}/elsewhere", machine.server.url);
        machine.server.serve(&elsewhere, [Reply::File(file)]);
        machine
            .server
            .serve(&asset.url, [Reply::Redirect(elsewhere)]);
        assert_eq!(
            machine.get(tool, "").await.unwrap().version.to_string(),
            version
        );
    }
}

#[tokio::test]
async fn with_no_published_checksum_the_file_is_not_fetched() {
    let machine = Machine::new();
    let (asset, _) = machine.publish(Tool::Kind, "0.33.0");
    for (reply, why) in [
        (Reply::Status(404), "(404)"),
        (Reply::File("<html>".into()), "no SHA-256"),
    ] {
        machine.server.serve(&asset.checksum_url, [reply]);
        assert_refused(&machine, Tool::Kind, why).await;
    }
    assert_eq!(machine.server.hits(&asset.url), 0);
}

#[tokio::test]
async fn a_verified_file_without_a_working_program_installs_nothing() {
    let machine = Machine::new();
    machine.publish_as(Tool::Helm, "4.2.0", "#!/bin/sh\necho no loader; exit 127\n");
    assert_refused(&machine, Tool::Helm, "no loader").await;
    let (asset, _) = machine.publish_as(Tool::Helm, "4.2.0", &fake_program(Tool::Helm, "2.17.0"));
    assert_refused(&machine, Tool::Helm, "it is 2.17.0, not helm 3 or 4").await;
    let empty = tar_gz(&[("README.md", "")]);
    machine
        .server
        .serve(&asset.checksum_url, [Reply::File(sha256(&empty).into())]);
    machine.server.serve(&asset.url, [Reply::File(empty)]);
    assert_refused(&machine, Tool::Helm, "it holds no").await;
}

#[tokio::test(flavor = "multi_thread")]
async fn concurrent_installs_download_once() {
    let machine = Machine::new();
    let (asset, _) = machine.publish(Tool::Helm, "4.2.0");
    let tasks = [(); 4].map(|()| {
        let (tools, runner) = (machine.tools.clone(), machine.runner.clone());
        tokio::spawn(async move { tools.get(Tool::Helm, None, &runner).await.unwrap() })
    });
    let programs = futures::future::try_join_all(tasks).await.unwrap();
    assert!(programs.iter().all(|program| *program == programs[0]));
    assert_eq!(machine.server.hits(&asset.url), 1);
}

#[tokio::test]
async fn a_stop_ends_the_wait_for_another_install() {
    let machine = Machine::new();
    let _held = machine.tools.cache.lock(&machine.runner).await.unwrap();
    let stop = async {
        machine.until_shown("another install").await;
        machine.runner.stop.cancel();
    };
    let (result, ()) = tokio::join!(machine.get(Tool::Helm, ""), stop);
    assert!(matches!(result, Err(ToolError::Stopped)), "{result:?}");
}

#[tokio::test]
async fn a_damaged_install_is_replaced() {
    let machine = Machine::new();
    let damaged = machine.script("home/tools/helm-4.2.0/helm", "#!/bin/sh\nexit 1\n");
    machine.publish(Tool::Helm, "4.2.0");
    assert_eq!(machine.get(Tool::Helm, "").await.unwrap().path, damaged);
    assert_eq!(
        fs::read_to_string(damaged).unwrap(),
        fake_program(Tool::Helm, "4.2.0")
    );
}

#[test]
fn a_system_with_no_servers_is_pointed_to_kind() {
    let why = Platform::for_tool(Tool::KubeApiserver, "macos", "aarch64").unwrap_err();
    assert!(why.contains("--provider kind"), "{why}");
    assert!(Platform::for_tool(Tool::Kind, "macos", "aarch64").is_ok());
}
