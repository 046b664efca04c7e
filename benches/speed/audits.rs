//! Audits, against chart-testing and against another build of kindwalk.

use std::path::Path;
use std::process::Command;
use std::time::Instant;
use std::{env, fs};

use nix::sys::signal::Signal;

use crate::against_scripts::{KUBERNETES, script};
use crate::measure::{Row, rounds, seconds};
use crate::support::{KIND, LOCAL, Project, Running, chart_yaml, in_repository};

const OPTIONAL_STAGES: &str = "options,reapply,fresh,restart,rollback,reinstall";

fn charts() -> [String; 2] {
    charts_of("config-no-restart", "2-mended")
}

fn charts_of(case: &str, new: &str) -> [String; 2] {
    let folder = in_repository("tests/findings/cases").join(case);
    ["1", new].map(|version| folder.join(version).display().to_string())
}

fn chart_testing(copies: usize) -> f64 {
    seconds(
        script("chart-testing")
            .arg("busybox:1.37")
            .args(charts())
            .arg(copies.to_string()),
    )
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
    let times = rounds(|| {
        [
            ours(&["--skip", OPTIONAL_STAGES]),
            chart_testing(1),
            ours(&[]),
        ]
    });
    vec![
        Row::ratio(
            "The audit on kind without its optional stages, against chart-testing",
            0.45,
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

/// Both times are those at which the lines are printed.
pub fn first_finding() -> Vec<Row> {
    let (project, charts) = (Project::with_engine(), charts_of("pvc-renamed", "2"));
    let times = rounds(|| {
        let (mut command, started) = (project.kindwalk(""), Instant::now());
        let mut running = Running::start(audit(&mut command, &charts, KIND));
        let [finding, boot] = ["error data-deleted", "Start Kubernetes"].map(|line| {
            running.until(|it| it.printed().contains(line));
            started.elapsed().as_secs_f64()
        });
        running.signal(Signal::SIGINT);
        running.finish();
        (finding, boot)
    });
    let measure = "The first finding of a faulty small chart on kind, against the cluster's boot";
    vec![Row::ratio(measure, 0.7, times, "s")]
}

/// One walk at a time, as chart-testing has one release at a time.
pub fn of_ten_charts() -> Vec<Row> {
    let (project, [old, new]) = (Project::with_engine(), charts());
    let write = |from: &str, version| {
        for name in (1..=10).map(|n| format!("app{n}")) {
            let template = fs::read(Path::new(from).join("templates/all.yaml")).unwrap();
            project.write(&format!("charts/{name}/templates/all.yaml"), template);
            project.write(
                &format!("charts/{name}/Chart.yaml"),
                chart_yaml(&name, version),
            );
        }
    };
    write(&old, "1.0.0");
    project.branch_off();
    write(&new, "1.1.0");
    project.commit();
    let words =
        format!("audit --changed-since main --jobs 1 --provider kind --kubernetes {KUBERNETES}");
    let times = rounds(|| (seconds(&mut project.kindwalk(&words)), chart_testing(10)));
    let measure = "Ten changed charts in one command on kind, against chart-testing on one cluster";
    vec![Row::ratio(measure, 1.5, times, "s")]
}

/// The baseline has no stage `options`.
pub fn of_large_charts() -> Vec<Row> {
    let [Ok(baseline), Ok(folder)] = ["BASELINE", "CHARTS"].map(env::var) else {
        eprintln!("`large` is left out. It needs the absolute paths BASELINE and CHARTS.");
        return Vec::new();
    };
    let row = |name: &str| {
        let project = Project::with_engine();
        let charts = ["old", "new"].map(|version| format!("{folder}/{name}/{version}"));
        let time = |mut command: Command, flags: &[&str]| {
            seconds(
                audit(&mut command, &charts, LOCAL)
                    .args(["--namespace", name])
                    .args(flags),
            )
        };
        let times = rounds(|| {
            let theirs = time(project.inside(Command::new(&baseline), ""), &[]);
            (time(project.kindwalk(""), &["--skip", "options"]), theirs)
        });
        Row::ratio(
            &format!("The audit of {name} on `local`, against the baseline's"),
            0.7,
            times,
            "s",
        )
    };
    ["keda", "kyverno"].map(row).into()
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
