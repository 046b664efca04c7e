//! Tells a try of a probe that hangs from one that is only slow.

use std::collections::VecDeque;
use std::time::Duration;

/// How many of the latest good tries set the pace.
const REMEMBERED: usize = 9;
/// Even the quickest try can lose this long to the disk or the scheduler.
const JITTER: Duration = Duration::from_millis(500);
/// No machine is so busy that it excuses everything.
const MAX_SLOWDOWN: f64 = 10.0;

/// How long one try has waited for its answer.
#[derive(Clone, Copy, Debug)]
pub struct Wait {
    pub length: Duration,
    /// How many times longer work took meanwhile than it does on an idle machine.
    pub slowdown: f64,
}

impl Wait {
    pub fn idle(length: Duration) -> Self {
        let slowdown = 1.0;
        Self { length, slowdown }
    }
}

/// How long a probe's good tries take.
pub struct Pace(VecDeque<Duration>);

impl Pace {
    pub fn new(first: Duration) -> Self {
        Self([first].into())
    }

    /// For a good try that did not hang.
    pub fn add(&mut self, length: Duration) {
        self.0.push_front(length);
        self.0.truncate(REMEMBERED);
    }

    /// The median, which one cold start does not move.
    pub fn usual(&self) -> Duration {
        let mut lengths = Vec::from(self.0.clone());
        lengths.sort();
        lengths[lengths.len() / 2]
    }

    /// By how much the answer is late, if it is so late that the try hangs.
    pub fn hang(&self, wait: Wait) -> Option<Duration> {
        let (usual, slowdown) = (self.usual(), wait.slowdown.clamp(1.0, MAX_SLOWDOWN));
        let patience = (usual + JITTER).mul_f64(1.0 + slowdown);
        (wait.length > patience).then(|| wait.length - usual)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn hang(earlier: &[u64], millis: u64, slowdown: f64) -> Option<u128> {
        let mut lengths = earlier.iter().copied().map(Duration::from_millis);
        let mut pace = Pace::new(lengths.next().unwrap());
        lengths.for_each(|length| pace.add(length));
        let length = Duration::from_millis(millis);
        pace.hang(Wait { length, slowdown })
            .map(|it| it.as_millis())
    }

    #[test]
    fn a_try_far_slower_than_the_others_hangs_for_the_difference() {
        assert_eq!(hang(&[10], 1500, 1.0), Some(1490));
        assert_eq!(hang(&[2000], 8000, 1.0), Some(6000));
        assert_eq!(hang(&[3000, 100, 100], 2000, 1.0), Some(1900));
    }

    #[test]
    fn a_probe_may_be_as_slow_as_it_always_is() {
        assert_eq!(hang(&[10], 900, 1.0), None);
        assert_eq!(hang(&[3000], 3000, 1.0), None);
        assert_eq!(hang(&[1000, 2500, 1500], 3500, 1.0), None);
    }

    #[test]
    fn a_busy_machine_excuses_slowness_but_no_long_hang() {
        assert_eq!(hang(&[400], 2400, 6.0), None);
        assert_eq!(hang(&[10], 8000, 100.0), Some(7990));
    }
}
