//! `--debug`, through a pseudo-terminal, and `--until`.

use std::fs::{self, File};
use std::io::{Read, Write};
use std::process::{Child, Command, Output};
use std::sync::{Arc, Mutex};
use std::thread;

use crate::support::sandbox::{Sandbox, eventually, output_of};
use crate::support::walk::{LOCAL, Project, Walked};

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
    fn debug(sandbox: &Sandbox, scenario: &str) -> Self {
        let kindwalk = sandbox.command(LOCAL, scenario);
        let mut command = Command::new("setsid");
        command
            .arg("--ctty")
            .arg(kindwalk.get_program())
            .args(kindwalk.get_args())
            .arg("--debug");
        for (name, value) in kindwalk.get_envs() {
            match value {
                Some(value) => command.env(name, value),
                None => command.env_remove(name),
            };
        }
        let pty = nix::pty::openpty(None, None).unwrap();
        let end = || pty.slave.try_clone().unwrap();
        command
            .current_dir(sandbox.at(""))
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
    fn finish(mut self, sandbox: &Sandbox) -> Walked {
        assert!(eventually(|| self.has_ended()), "{}", self.shown());
        sandbox.assert_nothing_left();
        sandbox.project.read(&Output {
            status: self.child.wait().unwrap(),
            stdout: self.shown().into(),
            stderr: Vec::new(),
        })
    }
}

impl Drop for Terminal {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

fn edit(sandbox: &Sandbox, file: &str, old: &str, new: &str) {
    let text = fs::read_to_string(sandbox.at(file)).unwrap();
    assert!(text.contains(old), "{text}");
    fs::write(sandbox.at(file), text.replace(old, new)).unwrap();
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
    let sandbox = Sandbox::new(project);
    let scenario = "
packages: {shop: {chart: chart}}
steps:
  - name: Install
    install: shop
    expect: [{object: configmap/settings, namespace: default, has: {data: {size: huge}}, within: 0s}, changes: {created: configmap/*}]
  - {name: Delete, delete: '*', expect: [{object: configmap/settings, namespace: default, within: 0s}]}";
    let mut terminal = Terminal::debug(&sandbox, scenario);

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
    assert!(output_of(Command::new(kubectl).args(get)).contains("Active"));
    edit(
        &sandbox,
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
        &sandbox,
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
    edit(&sandbox, "test.yaml", "haz", "has");
    terminal.press("r\n");

    // The release is gone by now, so this retry must not uninstall it again.
    terminal.until_asked();
    edit(
        &sandbox,
        "test.yaml",
        "within: 0s}]}",
        "absent: true}]}\n  - {name: Added, run: 'true'}",
    );
    terminal.press("r\n");

    let walked = terminal.finish(&sandbox);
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
        let sandbox = Sandbox::on_shared_server();
        let mut terminal = Terminal::debug(&sandbox, FAILS);
        terminal.until_asked().press(keys);
        terminal.finish(&sandbox).assert_ended(code, status);
        assert_eq!(
            ["third", "last"].map(|file| sandbox.at(file).exists()),
            ran,
            "{keys:?}"
        );
    }
}

#[test]
fn with_no_terminal_it_says_so_and_does_not_wait() {
    let sandbox = Sandbox::on_shared_server();
    let walked = sandbox
        .project
        .run(sandbox.command(LOCAL, FAILS).arg("--debug"));
    walked.assert_ended(1, "failed");
    assert!(
        walked.printed.contains("--debug needs a terminal") && !walked.printed.contains(QUESTION)
    );
}

#[test]
fn until_stops_after_a_step_and_refuses_one_that_is_not_there() {
    let sandbox = Sandbox::on_shared_server();
    let until = |step| {
        sandbox
            .command(LOCAL, FAILS)
            .args(["--until", step])
            .output()
            .unwrap()
    };
    let refused = until("Frist");
    assert_eq!(refused.status.code(), Some(2));
    assert!(String::from_utf8_lossy(&refused.stderr).contains("did you mean `First`?"));
    for step in ["First", "1"] {
        let walked = sandbox.project.read(&until(step));
        walked.assert_passed().assert_step("Last", "passed", "");
        walked.assert_report_says("stopped the walk after “First”");
        assert_eq!(walked.result()["steps"][1]["status"], "skipped");
    }
}
