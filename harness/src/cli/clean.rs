//! `kindwalk clean`.

use crate::cluster::{self, State};
use crate::record::Teardown;
use crate::suite::{Console, ExitStatus, Failure, Machine, teardown_line};

pub fn run(console: &Console) -> Result<ExitStatus, Failure> {
    let machine = Machine::start(console)?;
    let cleaning = cluster::clean(&machine.home, true, &machine.runner);
    let teardowns = machine.handle.block_on(cleaning);
    let teardowns = teardowns.map_err(Failure::machine)?;
    let mut status = ExitStatus::Passed;
    for teardown in &teardowns {
        match teardown {
            Teardown::Failed { .. } => {
                status = Failure::machine(teardown_line(teardown)).print(console);
            }
            _ => console.say(teardown_line(teardown)),
        }
    }
    if teardowns.is_empty() {
        console.say("There is no cluster to remove.");
    }
    for (entry, state) in cluster::list(&machine.home).into_iter().flatten() {
        if state == State::Live {
            let (provider, name) = (entry.provider, entry.name);
            console.say(format!(
                "A running kindwalk owns the {provider} cluster {name}, so it stays."
            ));
        }
    }
    Ok(machine.unless_signalled(status))
}
