//! Tells an operator that is wrong from one that is only busy, or stuck on another object.

use super::bench::Bench;
use super::copies::Naming;
use super::course::{Aim, Round};
use super::seen::Seen;
use crate::deploy::Result;
use crate::kube::custom::Family;

/// How many times its patience the operator gets for a new copy. That ends as soon as the copy is built.
pub const TO_BUILD: u32 = 3;

impl Bench<'_> {
    /// For copies that were just created. If the operator builds none of them, it is started anew.
    pub async fn settle_new(&mut self, copies: &[Family], aim: Aim) -> Result<Vec<Seen>> {
        let patience = TO_BUILD * self.usual.patience;
        let is_done = |bench: &Self, it: &Seen| aim.is_reached(it, &[], &bench.usual);
        let seen = self
            .settle(copies, patience, |_, it| is_done(self, it))
            .await?;
        if seen.iter().any(Seen::is_touched) || self.has_crashed() {
            return Ok(seen);
        }
        self.restart_operator().await?;
        self.settle(copies, patience, |_, it| is_done(self, it))
            .await
    }

    /// In a repeat, a copy that is not done is at fault only if the operator has meanwhile built a new one.
    pub async fn settle_in(
        &mut self,
        round: Round,
        copies: &[Family],
        is_done: impl Fn(&Self, usize, &Seen) -> bool,
    ) -> Result<Vec<Seen>> {
        let patience = self.usual.patience;
        let seen = self
            .settle(copies, patience, |at, it| is_done(self, at, it))
            .await?;
        let are_done = seen
            .iter()
            .enumerate()
            .all(|(at, it)| is_done(self, at, it));
        if matches!(round, Round::First) || are_done || self.has_crashed() {
            return Ok(seen);
        }
        let is_at_work = self.builds_a_control().await?;
        let mut seen = self
            .settle(copies, patience, |at, it| is_done(self, at, it))
            .await?;
        seen.iter_mut().for_each(|it| it.is_neglected = !is_at_work);
        Ok(seen)
    }

    /// With no room for a second copy, the operator only gets the time for one.
    async fn builds_a_control(&mut self) -> Result<bool> {
        let patience = TO_BUILD * self.usual.patience;
        if self.copies.naming == Naming::InPlace {
            let wait = tokio::time::sleep(patience);
            self.ctx.deploy.commands.unless_stopped(wait).await?;
            return Ok(true);
        }
        let control = self.new_copies(1);
        self.create(&control).await?;
        let seen = self
            .settle(&control, patience, |_, it| self.usual.is_built(it))
            .await?;
        self.remove(&control).await?;
        Ok(seen.iter().all(|it| self.usual.is_built(it)))
    }
}
