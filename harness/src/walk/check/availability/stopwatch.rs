//! Times a try of a probe, so that a busy machine is not taken for a hang.

use std::time::{Duration, Instant};

use crate::check::{Pace, Wait};

const TICK: Duration = Duration::from_millis(100);
/// How long the machine's load is sampled at a time.
const SAMPLE: Duration = Duration::from_millis(100);
const SAMPLE_INTERVAL: Duration = Duration::from_secs(1);
/// A thread that stood still for this long had lost its processor.
const PREEMPTION: Duration = Duration::from_micros(200);

pub struct Stopwatch {
    length: Duration,
    last_tick: Instant,
    /// The wall time of the samples, and the part of it in which they ran.
    sampled: (Duration, Duration),
}

impl Stopwatch {
    pub fn start() -> Self {
        Self {
            length: Duration::ZERO,
            last_tick: Instant::now(),
            sampled: Default::default(),
        }
    }

    /// Runs until `is_hopeless` says so. It is meant to be dropped once the try has its answer.
    pub async fn run(&mut self, pace: &Pace, is_hopeless: impl Fn(Wait) -> bool) {
        let mut next_sample = pace.usual() + SAMPLE_INTERVAL / 2;
        while !is_hopeless(self.read()) {
            if self.length < next_sample {
                tokio::time::sleep(TICK).await;
                continue;
            }
            next_sample = self.length + SAMPLE_INTERVAL;
            let (wall, ran) = tokio::task::spawn_blocking(sample)
                .await
                .unwrap_or_default();
            self.sampled = (self.sampled.0 + wall, self.sampled.1 + ran);
        }
    }

    /// A late tick means that kindwalk was not looking, and that time is not the probe's.
    pub fn read(&mut self) -> Wait {
        let last = std::mem::replace(&mut self.last_tick, Instant::now());
        self.length += (self.last_tick - last).min(3 * TICK);
        match self.sampled {
            (_, Duration::ZERO) => Wait::idle(self.length),
            (wall, ran) => Wait {
                length: self.length,
                slowdown: wall.div_duration_f64(ran),
            },
        }
    }
}

/// Competes for a processor, as a probe does. A load average is a minute late, and blind to a cgroup's limit.
fn sample() -> (Duration, Duration) {
    let (started, mut last, mut ran) = (Instant::now(), Duration::ZERO, Duration::ZERO);
    while last < SAMPLE {
        let now = started.elapsed();
        ran += (now - last).min(PREEMPTION);
        last = now;
    }
    (last, ran)
}
