//! What takes an audit's place when its earlier version cannot be installed.

use super::settings::Audit;
use crate::scenario::{HelmFlag, Values};

impl Audit {
    /// In order. Values that were written for the new version say nothing against the earlier one, so
    /// that gets its own before the upgrade is given up.
    pub fn fallbacks(&self) -> Vec<Self> {
        let (Some(to), Some(own_values)) = (&self.to, &self.fallback_values) else {
            return Vec::new();
        };
        let with_own = |values: &Values| {
            let mut audit = self.clone();
            (audit.from.values_files, audit.from.values) = (Vec::new(), values.clone());
            audit
        };
        let mut fallbacks = Vec::from_iter(own_values.iter().map(with_own));
        let common = &self.deployment;
        if !common.values_files.is_empty()
            || !common.set.is_empty()
            || common.helm_args.iter().any(HelmFlag::changes_render)
        {
            let mut spared = fallbacks.first().unwrap_or(self).clone();
            spared.from.takes_common_values = false;
            fallbacks.push(spared);
        }
        let mut alone = self.clone();
        (alone.from, alone.to) = (to.clone(), None);
        fallbacks.push(alone);
        fallbacks
    }
}
