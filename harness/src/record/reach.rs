//! How far the exploration of a chart's options got.

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Reach {
    /// The sets of values that Helm rendered.
    pub configurations: usize,
    /// Of the keys that templates read, those that were set where a template reads them.
    pub keys: Share,
    /// Of the templates' branches, those whose condition held in a configuration.
    pub branches: Share,
    /// The keys that the budget left untried, in the order in which they were due.
    pub cut_off: Vec<String>,
    /// The time ran out before the work did, so another run may get further.
    pub ran_out_of_time: bool,
    /// The kinds that were rendered and that the cluster does not serve. Only their metadata was judged.
    pub unserved_kinds: Vec<String>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Share {
    pub reached: usize,
    pub total: usize,
}
