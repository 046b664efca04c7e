//! The tries of a probe over time, and the gaps among them.

use std::time::Duration;

use chrono::{DateTime, Utc};

use crate::model::{Gap, Truth, Verdict, counted};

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
        (self.end.unwrap_or(now) - self.start)
            .to_std()
            .unwrap_or_default()
    }

    fn describe(&self, first_try: DateTime<Utc>, now: DateTime<Utc>) -> String {
        let (seconds, clock) = (
            self.length(now).as_secs_f64(),
            self.start.format("%H:%M:%S%.3fZ"),
        );
        let offset = (self.start - first_try).as_seconds_f64();
        let least = if self.end.is_none() { "at least " } else { "" };
        let why = self.verdict.seen.replace('\n', "; ");
        format!("{least}{seconds:.1} s from {clock} ({offset:.1} s in): {why}")
    }
}

impl Tries {
    /// After a good try that began at `first`.
    pub fn new(first: DateTime<Utc>) -> Self {
        Self {
            first,
            count: 1,
            outages: Vec::new(),
        }
    }

    pub fn add(&mut self, began: DateTime<Utc>, verdict: Verdict) {
        self.count += 1;
        match (
            self.outages.last_mut().filter(|it| it.end.is_none()),
            verdict.truth,
        ) {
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

    /// For how long it has been failing, if the last try did.
    pub fn failing_for(&self, now: DateTime<Utc>) -> Option<Duration> {
        let open = self.outages.last().filter(|it| it.end.is_none());
        open.map(|it| it.length(now))
    }

    /// A time in which the probe could not look is no gap, but one may hide in it.
    pub fn judge(&self, max_gap: Duration, now: DateTime<Utc>) -> Measured {
        let of = |truth| {
            self.outages
                .iter()
                .filter(move |it| it.verdict.truth == truth)
        };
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
        let verdict = match of(Truth::Unknown)
            .find(is_too_long)
            .filter(|_| long.is_empty())
        {
            Some(blind) => Verdict::unknown(format!(
                "{seen}\nbut it could not be tried for {}",
                blind.describe(self.first, now)
            )),
            None => Verdict::new(long.is_empty(), seen),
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
    fn judge(tries: &str, max_gap: u64) -> Measured {
        let at = |second: usize| DateTime::from_timestamp(second as i64, 0).unwrap();
        let mut all = Tries::new(at(0));
        for (position, sign) in tries.chars().enumerate() {
            let verdict = match sign {
                '?' => Verdict::unknown("unreadable"),
                _ => Verdict::new(sign == '+', "down"),
            };
            all.add(at(position + 1), verdict);
        }
        all.judge(Duration::from_secs(max_gap), at(tries.len() + 1))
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
