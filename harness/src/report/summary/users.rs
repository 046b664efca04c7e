//! What is said of the user's data, and of what an operator did with the user's objects.

use indexmap::IndexSet;

use crate::record::Operation;
use crate::report::phrases;
use crate::report::walk::{Step, Walk};
use crate::wording::listed;

impl Walk {
    /// A sentence for each object that an operator was exercised with.
    pub fn exercise_reaches(&self) -> Vec<String> {
        self.exercises().map(phrases::exercise).collect()
    }

    /// ` The data was read back after the upgrade and the restart.` A stage counts if it never lost the data.
    pub(super) fn data_read_back(&self) -> String {
        let stage = |step: &Step| {
            let prepared = step.prepared.last().map(|it| it.0);
            match prepared.or(step.operation())? {
                Operation::Upgrade => Some("the upgrade"),
                Operation::Restart => Some("the restart"),
                Operation::Rollback => Some("the rollback"),
                Operation::Install => Some("the reinstall"),
                _ => None,
            }
        };
        let since_written = (self.steps.iter()).skip_while(|it| it.verified != Some(true));
        let stages = |holds| {
            let steps = since_written
                .clone()
                .skip(1)
                .filter(|it| it.verified == Some(holds));
            IndexSet::<_>::from_iter(steps.filter_map(stage))
        };
        match &stages(true) - &stages(false) {
            stages if stages.is_empty() => String::new(),
            stages => format!(" The data was read back after {}.", listed(stages, 4)),
        }
    }
}
