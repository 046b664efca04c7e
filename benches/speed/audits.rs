//! Audits, against chart-testing and against another build of kindwalk.

use std::env;
use std::process::Command;

use crate::against_scripts::{KUBERNETES, script};
use crate::measure::{Row, rounds, seconds};
use crate::support::{KIND, LOCAL, Project, in_repository};

const OPTIONAL_STAGES: &str = "options,reapply,fresh,restart,rollback,reinstall";

fn charts() -> [String; 2] {
    let folder = in_repository("tests/findings/cases/config-no-restart");
    ["1", "2-mended"].map(|version| folder.join(version).display().to_string())
}

fn audit<'a>(
    command: &'a mut Command,
    [from, to]: &[String; 2],
    provider: &str,
) -> &'a mut Command {
    command.args(["audit", "--from", from, "--to", to, "--fail-on", "never"]);
    command.args(["--provider", provider, "--kubernetes", KUBERNETES])
}

pub fn on_kind() -> Vec<Row> {
    let (project, charts) = (Project::with_engine(), charts());
    let ours =
        |flags: &[&str]| seconds(audit(&mut project.kindwalk(""), &charts, KIND).args(flags));
    let peer = || seconds(script("chart-testing").arg("busybox:1.37").args(&charts));
    let times = rounds(|| [ours(&["--skip", OPTIONAL_STAGES]), peer(), ours(&[])]);
    vec![
        Row::ratio(
            "The audit on kind without its optional stages, against chart-testing",
            0.5,
            times.iter().map(|[short, peer, _]| (*short, *peer)),
            "s",
        ),
        Row::ratio(
            "The whole audit on kind, against chart-testing",
            1.0,
            times.iter().map(|[_, peer, whole]| (*whole, *peer)),
            "s",
        ),
    ]
}

pub fn of_a_real_chart() -> Vec<Row> {
    let [Ok(baseline), Ok(from), Ok(to)] = ["BASELINE", "FROM", "TO"].map(env::var) else {
        eprintln!("`chart` is left out. It needs the absolute paths BASELINE, FROM and TO.");
        return Vec::new();
    };
    let (project, charts) = (Project::with_engine(), [from, to]);
    let time = |command: &mut Command| {
        seconds(audit(command, &charts, LOCAL).args(["--namespace", "bench"]))
    };
    let times = rounds(|| {
        let theirs = time(Command::new(&baseline).current_dir(project.folder()));
        (time(&mut project.kindwalk("")), theirs)
    });
    vec![Row::ratio(
        "The whole audit of a large real chart on `local`, against the baseline's shorter audit",
        1.0,
        times,
        "s",
    )]
}

/// The short audit as a scenario, with and without a kind config that turns the log off.
pub fn cost_of_the_log() -> Vec<Row> {
    let off = "kubeadmConfigPatches: ['{kind: ClusterConfiguration, apiServer: {extraArgs: {audit-log-path: \"\"}}}']";
    let project = Project::with_engine()
        .with("on.yaml", "{}")
        .with("off.yaml", off);
    let [from, to] = charts();
    let walk = |config: &str, has_log: bool| {
        let mut command = project.command(
            KIND,
            &format!(
                "cluster: {{config: {config}, kubernetes: {KUBERNETES}, images: ['busybox:1.37']}}
packages: {{old: {{chart: {from:?}}}, new: {{chart: {to:?}}}}}
steps: [{{name: Install, install: old}}, {{name: Upgrade, upgrade: new}}, {{name: Delete, delete: new}}]"
            ),
        );
        let walked = project.run(&mut command);
        let changes = &walked.assert_passed().events_in("Install", "changes")[0]["changes"];
        assert_eq!(changes[0]["actors"].is_array(), has_log);
        walked.events("walkEnded")[0]["seconds"].as_f64().unwrap()
    };
    let times = rounds(|| (walk("on.yaml", true), walk("off.yaml", false)));
    vec![Row::ratio(
        "A walk on kind with the audit log, against one without",
        1.03,
        times,
        "s",
    )]
}
