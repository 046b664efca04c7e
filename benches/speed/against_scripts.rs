//! Whole walks, against scripts that do the same by hand.

use std::process::Command;

use crate::measure::{Row, rounds, seconds};
use crate::support::{KIND, LOCAL, Project, in_repository};

pub const KUBERNETES: &str = "1.34.3";

pub fn script(name: &str) -> Command {
    let mut command = Command::new(in_repository(&format!("benches/speed/by-hand/{name}.sh")));
    command.arg(KUBERNETES);
    command
}

fn by_hand(name: &str) -> f64 {
    seconds(&mut script(name))
}

fn walks(name: &str, copies: usize, provider: &str) -> f64 {
    let scenario = std::fs::read(in_repository(&format!("scenarios/{name}.yaml"))).unwrap();
    let project = (0..copies).fold(Project::with_engine(), |project, copy| {
        project.with(&format!("walk-{copy}.yaml"), &scenario)
    });
    project.link("packages", in_repository("scenarios/packages"));
    seconds(
        project
            .kindwalk("run .")
            .args(["--provider", provider, "--kubernetes", KUBERNETES]),
    )
}

/// Runs of the script share nothing, so one run a round stands for each of the six.
pub fn sample() -> Vec<Row> {
    let name = "sample-operator";
    let times = rounds(|| [by_hand(name), walks(name, 1, KIND), walks(name, 6, KIND)]);
    vec![
        Row::ratio(
            "The sample walk on kind, against the script",
            0.75,
            times.iter().map(|[script, one, _]| (*one, *script)),
            "s",
        ),
        Row::ratio(
            "Six such walks, against the script six times",
            0.55,
            times.iter().map(|[script, _, six]| (*six, 6.0 * script)),
            "s",
        ),
    ]
}

pub fn local() -> Vec<Row> {
    let times = rounds(|| (walks("quickstart", 1, LOCAL), by_hand("quickstart")));
    vec![Row::ratio(
        "The quickstart on `local`, against its script on kind",
        0.2,
        times,
        "s",
    )]
}
