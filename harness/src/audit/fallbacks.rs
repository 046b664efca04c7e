//! What takes an audit's place when its earlier version cannot be installed.

use super::Audit;
use crate::scenario::{HelmFlag, Values};

impl Audit {
    /// In order. Values that were written for the new version say nothing against the earlier one, so
    /// that gets its own before the upgrade is given up.
    pub fn fallbacks(&self) -> Vec<Self> {
        let Some(to) = self.to.clone().filter(|_| self.may_skip_upgrade) else {
            return Vec::new();
        };
        let with_own = |values: &Values| Self {
            from_values: Vec::new(),
            from_inline_values: values.clone(),
            ..self.clone()
        };
        let mut fallbacks = Vec::from_iter(self.from_own_values.iter().map(with_own));
        if self.has_values_for_both() {
            fallbacks.push(Self {
                spares_from: true,
                ..fallbacks.first().unwrap_or(self).clone()
            });
        }
        fallbacks.push(Self {
            from: to,
            from_ref: None,
            from_values: self.to_values.clone(),
            from_inline_values: Values::new(),
            to: None,
            to_values: Vec::new(),
            ..self.clone()
        });
        fallbacks
    }

    fn has_values_for_both(&self) -> bool {
        !self.values.is_empty()
            || !self.set.is_empty()
            || self.helm_args.iter().any(HelmFlag::changes_render)
    }
}
