//! Time that can be paused, so that a step's limits leave out what it cannot help.

use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;
use tokio::time::Instant;

/// The least time between two looks at a deadline whose clock is paused.
const PAUSED_POLL: Duration = Duration::from_millis(100);

/// It runs while nobody holds a [`Pause`] of it. Its clones are one clock.
#[derive(Clone, Debug)]
pub struct Clock(Arc<Mutex<State>>);

#[derive(Debug)]
struct State {
    /// What the clock showed when it last stood still, and when that was.
    shown: Duration,
    at: Instant,
    pauses: usize,
}

/// It lasts until it is dropped. Pauses may overlap.
pub struct Pause(Clock);

impl Default for Clock {
    fn default() -> Self {
        let (shown, at, pauses) = (Duration::ZERO, Instant::now(), 0);
        Self(Arc::new(Mutex::new(State { shown, at, pauses })))
    }
}

impl Clock {
    /// How long it has run.
    pub fn now(&self) -> Duration {
        let state = self.0.lock();
        state.shown + state.at.elapsed() * u32::from(state.pauses == 0)
    }

    pub fn pause(&self) -> Pause {
        self.pause_at(self.now())
    }

    /// For a wait that is known as one only afterwards. The clock goes back to where that began.
    pub fn pause_at(&self, shown: Duration) -> Pause {
        let mut state = self.0.lock();
        (state.shown, state.pauses) = (shown, state.pauses + 1);
        Pause(self.clone())
    }

    pub fn is_paused(&self) -> bool {
        self.0.lock().pauses > 0
    }

    pub fn deadline(&self, timeout: Duration) -> Deadline {
        let (clock, at) = (self.clone(), self.now() + timeout);
        Deadline { clock, at }
    }
}

impl Drop for Pause {
    fn drop(&mut self) {
        let mut state = self.0.0.lock();
        (state.at, state.pauses) = (Instant::now(), state.pauses - 1);
    }
}

/// It moves on by as long as its clock is paused.
#[derive(Clone, Debug)]
pub struct Deadline {
    clock: Clock,
    at: Duration,
}

impl Deadline {
    /// One that nothing moves.
    pub fn after(timeout: Duration) -> Self {
        Clock::default().deadline(timeout)
    }

    pub fn left(&self) -> Duration {
        self.at.saturating_sub(self.clock.now())
    }

    pub fn has_passed(&self) -> bool {
        self.left().is_zero()
    }

    pub async fn passed(&self) {
        while !self.has_passed() {
            let least = PAUSED_POLL * u32::from(self.clock.is_paused());
            tokio::time::sleep(self.left().max(least)).await;
        }
    }

    /// `None` if the deadline comes first.
    pub async fn race<T>(&self, work: impl Future<Output = T>) -> Option<T> {
        tokio::select! {
            biased;
            done = work => Some(done),
            () = self.passed() => None,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const MINUTE: Duration = Duration::from_secs(60);

    /// As if so many minutes had gone by.
    fn wait(clock: &Clock, minutes: u32) {
        let mut state = clock.0.lock();
        state.at -= minutes * MINUTE;
    }

    fn minutes_left(deadline: &Deadline) -> f64 {
        (deadline.left().as_secs_f64() / 60.0).round()
    }

    #[test]
    fn a_deadline_stands_still_until_the_last_pause_has_ended() {
        let clock = Clock::default();
        wait(&clock, 5);
        let deadline = clock.deadline(60 * MINUTE);
        let (first, second) = (clock.pause(), clock.pause());
        wait(&clock, 10);
        drop(first);
        wait(&clock, 10);
        drop(second);
        assert_eq!(minutes_left(&deadline), 60.0);
        wait(&clock, 10);
        assert_eq!(minutes_left(&deadline), 50.0);
        assert!(clock.deadline(Duration::ZERO).has_passed());
    }

    #[test]
    fn a_pause_may_begin_in_the_past() {
        let clock = Clock::default();
        let (deadline, began) = (clock.deadline(10 * MINUTE), clock.now());
        wait(&clock, 20);
        assert!(deadline.has_passed());
        drop(clock.pause_at(began));
        assert_eq!(minutes_left(&deadline), 10.0);
    }
}
