//! All that is known when one render is examined.

use super::server::Referee;
use crate::explore::render::{Rendering, Target};
use crate::explore::values::Configuration;
use crate::kube::Snapshot;

#[derive(Clone, Copy)]
pub struct Evidence<'a> {
    pub target: &'a Target,
    pub configuration: &'a Configuration,
    pub made: &'a Rendering,
    /// The same without a vendor's suffix, if it has one.
    pub plain: Option<&'a Rendering>,
    pub old: Option<(&'a Target, &'a Rendering)>,
    /// What the chart has made with any values.
    pub ever_made: &'a Snapshot,
    /// What it makes with the package's own.
    pub base: &'a Rendering,
    pub referee: &'a Referee,
}
