//! `save` and `sameAs`.

use super::Result;
use super::cluster::subject;
use super::subject::State;
use crate::kube::{Snapshot, differences};
use crate::scenario::ClusterSubject;

#[derive(Clone, Debug)]
pub struct SavedState(State);

impl SavedState {
    pub fn capture(on: &ClusterSubject, snapshot: &Snapshot) -> Result<Self> {
        subject(on).state(snapshot).map(Self)
    }

    pub fn differences_from(&self, saved: &Self, name: &str) -> Vec<String> {
        let deleted = saved.0.keys().filter(|key| !self.0.contains_key(*key));
        let mut lines: Vec<String> = deleted.map(|key| format!("{key} is gone")).collect();
        for (key, now) in &self.0 {
            let Some(then) = saved.0.get(key) else {
                lines.push(format!("{key} is not in {name}"));
                continue;
            };
            for difference in differences(now, then) {
                let difference = difference.describe("now", &format!("in {name}"));
                lines.push(format!("{key}: {difference}"));
            }
        }
        lines
    }
}
