//! Timing, medians, and the table's rows.

use std::fmt;
use std::process::Command;
use std::time::Instant;

use crate::support::Walked;

pub struct Row {
    pub measure: String,
    pub most: f64,
    pub result: f64,
    /// Empty for a ratio.
    pub unit: &'static str,
    pub details: String,
}

impl Row {
    pub fn absolute(
        measure: &str,
        most: f64,
        result: f64,
        unit: &'static str,
        details: String,
    ) -> Self {
        Self {
            measure: measure.to_owned(),
            most,
            result,
            unit,
            details,
        }
    }

    /// The median of the pairs' ratios.
    pub fn ratio(
        measure: &str,
        most: f64,
        pairs: impl IntoIterator<Item = (f64, f64)>,
        unit: &str,
    ) -> Self {
        let pairs: Vec<_> = pairs.into_iter().collect();
        let (ours, theirs) = (
            median(pairs.iter().map(|pair| pair.0)),
            median(pairs.iter().map(|pair| pair.1)),
        );
        let ratios = || pairs.iter().map(|(ours, theirs)| ours / theirs);
        let [least, result, greatest] = [0.0, 0.5, 1.0].map(|share| percentile(ratios(), share));
        Self::absolute(
            measure,
            most,
            result,
            "",
            format!("{least:.2} to {greatest:.2}; {ours:.2} {unit} against {theirs:.2} {unit}"),
        )
    }
}

impl fmt::Display for Row {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self {
            measure,
            most,
            result,
            unit,
            details,
        } = self;
        let (digits, met) = (
            if unit.is_empty() { 2 } else { 0 },
            if result <= most { "yes" } else { "no" },
        );
        write!(
            f,
            "| {measure} | at most {most}{unit} | {result:.digits$}{unit} | {met} | {details} |"
        )
    }
}

/// Five, unless `ROUNDS` says otherwise. Each round runs both sides, one after the other.
pub fn rounds<T: fmt::Debug>(mut round: impl FnMut() -> T) -> Vec<T> {
    let count = std::env::var("ROUNDS").map_or(5, |count| count.parse().unwrap());
    (1..=count)
        .map(|_| round())
        .inspect(|figures| eprintln!("{figures:.2?}"))
        .collect()
}

pub fn percentile(values: impl IntoIterator<Item = f64>, share: f64) -> f64 {
    let mut values: Vec<f64> = values.into_iter().collect();
    values.sort_by(f64::total_cmp);
    values[((values.len() as f64 * share).ceil() as usize).max(1) - 1]
}

pub fn median(values: impl IntoIterator<Item = f64>) -> f64 {
    percentile(values, 0.5)
}

/// The wall time of a command that must succeed.
pub fn seconds(command: &mut Command) -> f64 {
    let started = Instant::now();
    let output = command.output().unwrap();
    let printed = [output.stdout, output.stderr].concat();
    assert!(
        output.status.success(),
        "{command:?}:\n{}",
        String::from_utf8_lossy(&printed)
    );
    started.elapsed().as_secs_f64()
}

/// The seconds that a step spent on one sort of work.
pub fn spent(walked: &Walked, step: &str, work: &str) -> f64 {
    let spans = walked
        .events_in(step, "spent")
        .into_iter()
        .filter(|span| span["work"] == work);
    spans.map(|span| span["seconds"].as_f64().unwrap()).sum()
}
