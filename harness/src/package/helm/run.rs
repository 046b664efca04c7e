//! Runs a command of Helm's that may fetch values, or what their schema refers to.

use std::cell::Cell;
use std::time::Duration;

use crate::complaint::outage_in_helm;
use crate::outage::outlast;
use crate::package::{PackageError, Result};
use crate::process::{Cmd, CommandError, Commands};

/// Helm reads values and checks them against the schema before it changes anything, so it can run again.
pub async fn run_helm(cmd: Cmd, grace: Duration, commands: &Commands<'_>) -> Result<()> {
    let (earlier_output, began) = (commands.output.borrow().text.len(), commands.clock.now());
    let pause = Cell::new(None);
    let attempt = || async {
        pause.take();
        commands.output.borrow_mut().text.truncate(earlier_output);
        let result = commands.run_with_grace(cmd.clone(), grace).await;
        let outage = match &result {
            Err(CommandError::Ended(it)) => outage_in_helm(&it.details),
            _ => None,
        };
        // The tries that a server has spoilt take nothing from the next one.
        pause.set(outage.is_some().then(|| commands.clock.pause_at(began)));
        (result, outage)
    };
    match outlast(commands.runner, attempt, |(_, outage)| outage.clone()).await {
        (Err(why), Some(outage)) => Err(PackageError::Network(format!("{outage}\n{why}"))),
        (result, _) => Ok(result?),
    }
}
