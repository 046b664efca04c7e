//! `kindwalk run`.

use std::path::PathBuf;
use std::time::Instant;

use console::Style;

use crate::cluster::ProviderChoice;
use crate::record::Status;
use crate::report::one_line;
use crate::scenario::Plan;
use crate::suite::{Batch, Console, ExitStatus, Failure, Machine, Options, preflight, totals};
use crate::walk;
use crate::wording::counted;

const AFTER_HELP: &str = "\
Each flag is also a variable: --fail-on is KINDWALK_FAIL_ON. The flag wins.

Examples:
  kindwalk run scenarios
  kindwalk run scenarios/upgrade.yaml --set from=1.4.0 --keep=on-failure
  kindwalk run scenarios --provider kind --kubernetes 1.33,1.34 --shard 1/2";

#[derive(clap::Args)]
#[command(after_help = AFTER_HELP)]
pub struct Args {
    #[command(flatten)]
    scenarios: Scenarios,
    #[command(flatten)]
    options: Options,
}

#[derive(clap::Args)]
pub struct Scenarios {
    /// Scenario files, or folders to search for them
    #[arg(required = true, value_name = "PATH")]
    pub paths: Vec<PathBuf>,
}

pub fn run(args: Args, console: &Console) -> Result<ExitStatus, Failure> {
    let options = args.options;
    let plans = options.selection.find(&args.scenarios.paths, console)?;
    let machine = Machine::start(console)?;
    let batch = prepare(&plans, &options, options.provider, machine, console)?;
    Ok(walk_all(&plans, batch))
}

pub fn prepare(
    plans: &[Plan],
    options: &Options,
    provider: Option<ProviderChoice>,
    machine: Machine,
    console: &Console,
) -> Result<Batch, Failure> {
    preflight::read_inputs(plans, options.until.as_deref(), console)?;
    let pins = preflight::read_pins(console)?;
    let choice = machine.choose(provider)?;
    Ok(Batch::new(options, choice, pins, machine, console))
}

pub fn walk_all(plans: &[Plan], mut batch: Batch) -> ExitStatus {
    let (started, jobs) = (Instant::now(), batch.jobs.min(plans.len()));
    let width = plans.iter().map(|plan| plan.name.chars().count()).max();
    batch.label_width = width.filter(|_| plans.len() > 1);
    batch.config.has_spare_jobs = batch.jobs >= 2 * plans.len();
    let console = &batch.console;
    let status = batch.run(|| {
        console.say(match plans {
            [] => "This shard has no walk.".into(),
            [only] => {
                let title = one_line(&walk::masked(&only.scenario.title, only));
                format!("\n{}", console.paint(Style::new().bold(), &title))
            }
            _ => format!("{}, {jobs} at a time.\n", counted(plans.len(), "walk")),
        });
        batch.walk_in_turns(plans);
        ExitStatus::Passed
    });
    let statuses = batch.statuses();
    if plans.len() > 1 {
        let seconds = started.elapsed().as_secs_f64();
        batch.table(plans).iter().for_each(|it| console.say(it));
        console.say(totals(&statuses, plans.len(), seconds, console));
    }
    let is_untested = |(_, status): &(String, Status)| status.is_inconclusive();
    if status == ExitStatus::Machine && !batch.config.allow_skip && statuses.iter().any(is_untested)
    {
        console.prose(
            "A walk that is skipped or unknown fails the run, unless you pass --allow-skip.",
        );
    }
    status
}
