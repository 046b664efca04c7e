//! `--debug`, through a pseudo-terminal, and `--until`.

use std::fs::File;
use std::io::{Read, Write};
use std::process::{Child, Command};
use std::sync::{Arc, Mutex};
use std::thread;

use crate::support::{Exits, LOCAL, Project, Ran, Walked, eventually};

const QUESTION: &str = "[r]etry the step";

const FAILS: &str = "
steps:
  - {name: First, run: 'true'}
  - {name: Second, run: 'false'}
  - {name: Third, run: touch third}
finally: [{name: Last, run: touch last}]";

/// A kindwalk with a controlling terminal.
struct Terminal {
    child: Child,
    keyboard: File,
    screen: Arc<Mutex<Vec<u8>>>,
    questions: usize,
}

impl Terminal {
    fn debug(project: &Project, scenario: &str) -> Self {
        let kindwalk = project.command(LOCAL, scenario);
        let mut command = project.through(&["setsid", "--ctty"], &kindwalk);
        let pty = nix::pty::openpty(None, None).unwrap();
        let end = || pty.slave.try_clone().unwrap();
        command
            .arg("--debug")
            .env("TERM", "xterm")
            .env("NO_COLOR", "1");
        let child = command
            .stdin(end())
            .stdout(end())
            .stderr(end())
            .spawn()
            .unwrap();
        let (keyboard, screen) = (File::from(pty.master), Arc::<Mutex<Vec<u8>>>::default());
        let (mut reader, shown) = (keyboard.try_clone().unwrap(), screen.clone());
        thread::spawn(move || {
            let mut buffer = [0; 4096];
            while let Ok(count @ 1..) = reader.read(&mut buffer) {
                shown.lock().unwrap().extend(&buffer[..count]);
            }
        });
        Self {
            child,
            keyboard,
            screen,
            questions: 0,
        }
    }

    fn shown(&self) -> String {
        String::from_utf8_lossy(&self.screen.lock().unwrap()).into_owned()
    }

    fn has_ended(&mut self) -> bool {
        self.child.try_wait().unwrap().is_some()
    }

    #[track_caller]
    fn until_asked(&mut self) -> &mut Self {
        self.questions += 1;
        let is_asked = |it: &Self| it.shown().matches(QUESTION).count() >= it.questions;
        eventually(|| self.has_ended() || is_asked(self));
        assert!(is_asked(self), "{}", self.shown());
        self
    }

    fn press(&mut self, keys: &str) {
        self.keyboard.write_all(keys.as_bytes()).unwrap();
    }

    #[track_caller]
    fn finish(mut self, project: &Project) -> Walked {
        assert!(eventually(|| self.has_ended()), "{}", self.shown());
        project.assert_nothing_left();
        project.walked(Ran {
            code: self.child.wait().unwrap().code(),
            stdout: self.shown(),
            stderr: String::new(),
        })
    }
}

impl Drop for Terminal {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

fn edit(project: &Project, file: &str, old: &str, new: &str) {
    let text = project.read(file);
    assert!(text.contains(old), "{text}");
    project.write(file, text.replace(old, new));
}

#[test]
fn a_step_passes_once_its_files_are_mended_and_nothing_is_left() {
    let settings = "{apiVersion: v1, kind: ConfigMap, metadata: {name: settings}, data: {size: 1}}";
    let project = Project::new()
        .with(
            "chart/Chart.yaml",
            "{apiVersion: v2, name: shop, version: 1.0.0}",
        )
        .with("chart/templates/settings.yaml", settings);

    let scenario = "
packages: {shop: {chart: chart}}
steps:
  - name: Install
    install: shop
    expect: [{object: configmap/settings, namespace: default, has: {data: {size: huge}}, within: 0s}, changes: {created: configmap/*}]
  - {name: Delete, delete: '*', expect: [{object: configmap/settings, namespace: default, within: 0s}]}";
    let mut terminal = Terminal::debug(&project, scenario);

    let shown = terminal.until_asked().shown();
    let kubeconfig = shown
        .split("export KUBECONFIG=")
        .nth(1)
        .unwrap()
        .lines()
        .next()
        .unwrap()
        .trim();
    let kubectl = std::path::Path::new(kubeconfig).with_file_name("bin/kubectl");
    let get = [
        "get",
        "namespace",
        "default",
        "--cache-dir=",
        "--kubeconfig",
        kubeconfig,
    ];
    Command::new(kubectl).args(get).exits(0).says("Active");
    edit(
        &project,
        "chart/templates/settings.yaml",
        "size: 1",
        "size: big",
    );
    terminal.press("r\n");

    assert!(
        terminal
            .until_asked()
            .shown()
            .contains("The check at line 7 failed")
    );
    edit(
        &project,
        "test.yaml",
        "has: {data: {size: huge",
        "haz: {data: {size: big",
    );
    terminal.press("what\n");
    terminal.until_asked().press("r\n");

    assert!(
        terminal
            .until_asked()
            .shown()
            .contains("test.yaml:7: in a check: unknown key `haz`")
    );
    edit(&project, "test.yaml", "haz", "has");
    terminal.press("r\n");

    // The release is gone by now, so this retry must not uninstall it again.
    terminal.until_asked();
    edit(
        &project,
        "test.yaml",
        "within: 0s}]}",
        "absent: true}]}\n  - {name: Added, run: 'true'}",
    );
    terminal.press("r\n");

    let walked = terminal.finish(&project);
    walked
        .assert_passed()
        .assert_report_says("“Install” and “Delete” were retried under --debug");
    let result = walked.result();
    assert_eq!(
        (&result["retried"], &result["steps"][2]["name"]),
        (&true.into(), &"Added".into())
    );
    assert!(!walked.events("finding").is_empty());
    assert_eq!(result["findings"], serde_json::json!([]));
}

#[test]
fn the_walk_can_go_on_or_end_and_ctrl_c_cleans_up() {
    for (keys, code, status, ran) in [
        ("g\n", 1, "failed", [true, true]),
        ("e\n", 1, "failed", [false, true]),
        ("\x04", 1, "failed", [false, true]),
        ("\x03", 130, "interrupted", [false, false]),
    ] {
        let project = Project::new().on_shared_server();
        let mut terminal = Terminal::debug(&project, FAILS);
        terminal.until_asked().press(keys);
        terminal.finish(&project).assert_ended(code, status);
        assert_eq!(
            ["third", "last"].map(|file| project.path(file).exists()),
            ran,
            "{keys:?}"
        );
    }
}

#[test]
fn with_no_terminal_it_says_so_and_does_not_wait() {
    let project = Project::new().on_shared_server();
    let walked = project.run(project.command(LOCAL, FAILS).arg("--debug"));
    walked.assert_ended(1, "failed");
    assert!(
        walked.printed.contains("--debug needs a terminal") && !walked.printed.contains(QUESTION)
    );
}

#[test]
fn until_stops_after_a_step_and_refuses_one_that_is_not_there() {
    let project = Project::new().on_shared_server();
    let until = |step| {
        let mut command = project.command(LOCAL, FAILS);
        command.args(["--until", step]);
        command
    };
    until("Frist").exits(2).says("did you mean `First`?");
    for step in ["First", "1"] {
        let walked = project.run(&mut until(step));
        walked.assert_passed().assert_step("Last", "passed", "");
        walked.assert_report_says("stopped the walk after “First”");
        assert_eq!(walked.result()["steps"][1]["status"], "skipped");
    }
}
