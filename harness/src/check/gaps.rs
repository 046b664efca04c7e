//! The tries of a probe over time, and the gaps among them.

use std::time::Duration;

use chrono::{DateTime, Utc};

use super::{Pace, Wait};
use crate::record::{Gap, Truth, Verdict};
use crate::wording::counted;

const MAX_LISTED_GAPS: usize = 20;

/// A verdict, with the gaps if it is a probe's.
pub struct Measured {
    pub verdict: Verdict,
    pub gaps: Vec<Gap>,
}

impl From<Verdict> for Measured {
    fn from(verdict: Verdict) -> Self {
        let gaps = Vec::new();
        Self { verdict, gaps }
    }
}

pub struct Tries {
    first: DateTime<Utc>,
    count: usize,
    pace: Pace,
    outages: Vec<Outage>,
}

/// Tries in a row that were not true.
struct Outage {
    start: DateTime<Utc>,
    end: Option<DateTime<Utc>>,
    /// The first that was false, or else the first.
    verdict: Verdict,
}

impl Outage {
    fn length(&self, now: DateTime<Utc>) -> Duration {
        let length = self.end.unwrap_or(now) - self.start;
        length.to_std().unwrap_or_default()
    }

    fn describe(&self, first_try: DateTime<Utc>, now: DateTime<Utc>) -> String {
        let seconds = self.length(now).as_secs_f64();
        let clock = self.start.format("%H:%M:%S%.3fZ");
        let offset = (self.start - first_try).as_seconds_f64();
        let least = if self.end.is_none() { "at least " } else { "" };
        let why = self.verdict.seen.replace('\n', "; ");
        format!("{least}{seconds:.1} s from {clock} ({offset:.1} s in): {why}")
    }
}

impl Tries {
    /// After a good try that began at `first`, and took `length`.
    pub fn new(first: DateTime<Utc>, length: Duration) -> Self {
        Self {
            first,
            count: 1,
            pace: Pace::new(length),
            outages: Vec::new(),
        }
    }

    pub fn pace(&self) -> &Pace {
        &self.pace
    }

    /// A good try that hung is a gap, for as long as its answer was late.
    pub fn add(&mut self, began: DateTime<Utc>, wait: Wait, verdict: Verdict) {
        self.count += 1;
        match self.pace.hang(wait) {
            _ if !verdict.is_true() => self.enter(began, verdict),
            Some(late) => {
                self.enter(began, self.hung("answered only after", wait));
                self.enter(began + late, verdict);
            }
            None => {
                self.pace.add(wait.length);
                self.enter(began, verdict);
            }
        }
    }

    /// For a try that was given up.
    pub fn add_unanswered(&mut self, began: DateTime<Utc>, wait: Wait) {
        self.add(began, wait, self.hung("had not answered after", wait));
    }

    fn hung(&self, outcome: &str, wait: Wait) -> Verdict {
        let [length, usual] = [wait.length, self.pace.usual()].map(|it| it.as_secs_f64());
        let seen =
            format!("it hung, and {outcome} {length:.1} s; a try usually takes {usual:.2} s");
        Verdict::new(false, seen)
    }

    fn enter(&mut self, began: DateTime<Utc>, verdict: Verdict) {
        let open = self.outages.last_mut().filter(|it| it.end.is_none());
        match (open, verdict.truth) {
            (Some(open), Truth::True) => open.end = Some(began),
            (Some(open), Truth::False) if open.verdict.truth == Truth::Unknown => {
                open.verdict = verdict
            }
            (Some(_), _) | (None, Truth::True) => {}
            (None, _) => self.outages.push(Outage {
                start: began,
                end: None,
                verdict,
            }),
        }
    }

    /// The length of the latest time in which it was not true, ended or not.
    pub fn last_gap(&self, now: DateTime<Utc>) -> Duration {
        let last = self.outages.last();
        last.map_or(Duration::ZERO, |it| it.length(now))
    }

    /// For how long it has been failing, if the last try did.
    pub fn failing_for(&self, now: DateTime<Utc>) -> Option<Duration> {
        let open = self.outages.last().filter(|it| it.end.is_none());
        open.map(|it| it.length(now))
    }

    /// A time in which the probe could not look is no gap, but one may hide in it.
    pub fn judge(&self, max_gap: Duration, now: DateTime<Utc>) -> Measured {
        let outages = || self.outages.iter();
        let of = |truth| outages().filter(move |it| it.verdict.truth == truth);
        let is_too_long = |it: &&Outage| max_gap.is_zero() || it.length(now) > max_gap;
        let seconds = (now - self.first).as_seconds_f64();
        let tries = format!("in {seconds:.1} s, tried {}", counted(self.count, "time"));
        let mut seen = match of(Truth::False).count() {
            0 => format!("no gap {tries}"),
            count => format!("{} {tries}:", counted(count, "gap")),
        };
        // The ones that fail the check must not be cut off.
        let (long, short): (Vec<_>, Vec<_>) = of(Truth::False).partition(is_too_long);
        let listed = long.iter().chain(&short).take(MAX_LISTED_GAPS);
        seen.extend(listed.map(|it| format!("\n{}", it.describe(self.first, now))));
        let verdict = match of(Truth::Unknown).find(is_too_long) {
            Some(blind) if long.is_empty() => {
                let blind = blind.describe(self.first, now);
                Verdict::unknown(format!("{seen}\nbut it could not be tried for {blind}"))
            }
            _ => Verdict::new(long.is_empty(), seen),
        };
        let gap = |it: &Outage| Gap {
            start: it.start,
            seconds: it.length(now).as_secs_f64(),
        };
        let gaps = of(Truth::False).map(gap).collect();
        Measured { verdict, gaps }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// One try a second: `+` is true, `-` false and `?` unknown. A good one comes before them.
    /// `h` is true, after it hung for four seconds.
    fn judge(tries: &str, max_gap: u64) -> Measured {
        let mut now = DateTime::UNIX_EPOCH + Duration::from_secs(1);
        let mut all = Tries::new(DateTime::UNIX_EPOCH, Duration::ZERO);
        for sign in tries.chars() {
            let length = Duration::from_secs(if sign == 'h' { 4 } else { 1 });
            let verdict = match sign {
                '?' => Verdict::unknown("unreadable"),
                _ => Verdict::new(sign != '-', "down"),
            };
            let waited = length * u32::from(sign == 'h');
            all.add(now, Wait::idle(waited), verdict);
            now += length;
        }
        all.judge(Duration::from_secs(max_gap), now)
    }

    #[test]
    fn a_gap_runs_from_the_first_failure_to_the_next_success() {
        let Measured { verdict, gaps } = judge("+---+-+", 3);
        assert_eq!(verdict.truth, Truth::True);
        assert_eq!(
            verdict.seen,
            "2 gaps in 8.0 s, tried 8 times:\n\
             3.0 s from 00:00:02.000Z (2.0 s in): down\n\
             1.0 s from 00:00:06.000Z (6.0 s in): down"
        );
        assert_eq!(Vec::from_iter(gaps.iter().map(|it| it.seconds)), [3.0, 1.0]);
    }

    #[test]
    fn only_what_max_gap_allows_passes() {
        for (tries, max_gap, truth) in [
            ("+++", 0, Truth::True),
            ("+-+", 0, Truth::False),
            ("---+", 2, Truth::False),
            ("+---", 2, Truth::False),
            ("-?-+", 2, Truth::False),
            ("??-+", 2, Truth::False),
            ("+?+", 0, Truth::Unknown),
            ("+?+", 2, Truth::True),
            ("???+---+", 2, Truth::False),
            ("+h+", 0, Truth::False),
            ("+h", 3, Truth::False),
            ("+h+h+", 4, Truth::True),
            ("-h+", 4, Truth::False),
            ("?h+", 4, Truth::False),
        ] {
            assert_eq!(
                judge(tries, max_gap).verdict.truth,
                truth,
                "{tries} within {max_gap}"
            );
        }
    }

    #[test]
    fn a_gap_that_has_not_ended_says_so() {
        assert!(judge("+--", 0).verdict.seen.contains("at least 2.0 s from"));
    }
}
