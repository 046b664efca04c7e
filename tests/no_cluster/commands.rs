//! The small commands, and help.

use std::fs;
use std::process::Command;

use crate::support::{Exits, PASSING, Project, closed_pipe};

#[test]
fn check_needs_no_program_and_no_home() {
    let project = Project::with_scenarios(&[("m", &format!("{PASSING}matrix: {{n: [1, 2]}}\n"))]);
    let mut check = project.kindwalk("check scenarios");
    let ran = check.env_clear().exits(0);
    assert_eq!(ran.all(), "Valid: 1 scenario, 2 walks.\n");
}

#[test]
fn schema_prints_the_committed_copy() {
    let printed = Project::new().kindwalk("schema").exits(0).stdout;
    assert_eq!(printed, include_str!("../../docs/scenario.schema.json"));
}

#[test]
fn bash_accepts_the_completion_script() {
    let project = Project::new();
    let script = project.kindwalk("completions bash").exits(0).stdout;
    project.write("complete.bash", &script);
    let ask = "source \"$0\"; COMP_WORDS=(kindwalk run --fa) COMP_CWORD=2; \
               _kindwalk kindwalk --fa run; echo \"${COMPREPLY[@]}\"";
    let mut bash = Command::new("bash");
    bash.args(["-c", ask]).arg(project.path("complete.bash"));
    assert_eq!(bash.exits(0).stdout, "--fail-on\n");
}

#[test]
fn a_closed_stream_is_no_panic() {
    let project = Project::with_scenarios(&[("good", PASSING)]);
    for command in [
        "--help",
        "schema",
        "completions zsh",
        "list scenarios",
        "clean",
    ] {
        let ran = project.kindwalk(command).stdout(closed_pipe()).exits(3);
        let says_so = ran.stderr.starts_with("error: some output is lost");
        assert!(
            says_so || command == "--help" && ran.stderr.is_empty(),
            "{}",
            ran.stderr
        );
    }
    for command in ["check absent", "--no-such-flag"] {
        project.kindwalk(command).stderr(closed_pipe()).exits(2);
    }
}

#[test]
fn no_color_wins_over_forced_colour() {
    let project = Project::with_scenarios(&[("good", PASSING)]);
    let mut list = project.kindwalk("list scenarios");
    list.env("CLICOLOR_FORCE", "1").env_remove("NO_COLOR");
    list.exits(0).says("\u{1b}[");
    list.env("NO_COLOR", "1").exits(0).never_says("\u{1b}");
}

#[test]
fn doctor_fails_on_a_problem_and_a_run_only_reports_it() {
    let project = Project::with_scenarios(&[("good", PASSING)]);
    let healthy = project.kindwalk("doctor").exits(0);
    healthy
        .says("it is switched off")
        .says("Start Docker or Podman");
    let clusters = project.home().join("clusters");
    fs::create_dir_all(&clusters).unwrap();
    fs::write(clusters.join("kindwalk-x-00000000.json"), "{").unwrap();
    project.kindwalk("doctor").exits(3).says("problem");
    project.kindwalk("clean").exits(3).says("Could not remove");
    let mut run = project.kindwalk("run scenarios --shard 2/2");
    run.exits(0)
        .says("Could not remove the cluster kindwalk-x-00000000");
}
