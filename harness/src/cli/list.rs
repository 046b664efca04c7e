//! `kindwalk list`.

use serde::Serialize;

use super::run::Scenarios;
use crate::report::one_line;
use crate::scenario::Plan;
use crate::suite::{Console, ExitStatus, Failure, Selection, Shard};

const AFTER_HELP: &str = "\
In the JSON, each walk has a `shard`. With the same paths and flags, `kindwalk run --shard` takes exactly that walk.

Examples:
  kindwalk list scenarios --tag nightly
  kindwalk list scenarios --json";

#[derive(clap::Args)]
#[command(after_help = AFTER_HELP)]
pub struct Args {
    #[command(flatten)]
    scenarios: Scenarios,
    /// Print a GitHub Actions matrix
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    selection: Selection,
}

#[derive(Serialize)]
struct Job {
    name: String,
    /// The file's path.
    scenario: String,
    shard: String,
    kubernetes: Option<String>,
}

pub fn run(args: Args, console: &Console) -> Result<ExitStatus, Failure> {
    let plans = args.selection.discover(&args.scenarios.paths, console)?;
    let found = args.selection.with_shards(plans)?;
    let jobs: Vec<_> = found.iter().map(job).collect();
    if args.json {
        // One line, as `$GITHUB_OUTPUT` wants it.
        console.say(serde_json::json!({"include": jobs}).to_string());
        return Ok(ExitStatus::Passed);
    }
    let width = jobs.iter().map(|job| job.name.chars().count()).max();
    let width = width.unwrap_or_default();
    for (job, (plan, _)) in jobs.iter().zip(&found) {
        let tags = plan.scenario.tags.iter().map(|tag| format!(" #{tag}"));
        let about = console.dim(&(one_line(&job.scenario) + &tags.collect::<String>()));
        console.say(format!("{:width$}  {about}", job.name));
    }
    Ok(ExitStatus::Passed)
}

fn job((plan, shard): &(Plan, Shard)) -> Job {
    let file = plan.file.as_ref().map(|file| file.display().to_string());
    Job {
        name: plan.name.clone(),
        scenario: file.unwrap_or_default(),
        shard: shard.to_string(),
        kubernetes: plan.scenario.cluster.kubernetes.map(|v| v.to_string()),
    }
}
