//! How far a pull is, from what Docker draws on a terminal.

use std::collections::HashMap;

use regex::regex;

#[derive(Default)]
pub struct Progress {
    layers: HashMap<String, Layer>,
    /// A try has failed, and the next has brought nothing yet.
    pub is_interrupted: bool,
}

#[derive(Default)]
struct Layer {
    status: String,
    bytes: Bytes,
}

/// The total grows, since Docker tells a layer's size only once its download has begun.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Bytes {
    pub done: f64,
    pub total: f64,
}

impl std::iter::Sum for Bytes {
    fn sum<I: Iterator<Item = Self>>(all: I) -> Self {
        all.fold(Self::default(), |sum, it| Self {
            done: sum.done + it.done,
            total: sum.total + it.total,
        })
    }
}

impl Progress {
    /// Whether the line is news. With the containerd store, Docker repeats a line while nothing comes.
    pub fn read(&mut self, line: &str) -> bool {
        let layer = regex!(r"^([0-9a-f]{12}): (.+)");
        let Some((_, [id, status])) = layer.captures(line).map(|it| it.extract()) else {
            return false;
        };
        self.is_interrupted = false;
        let layer = self.layers.entry(id.to_owned()).or_default();
        let download = regex!(r"^Downloading .*?([\d.]+) ?([kMG]?)B/([\d.]+) ?([kMG]?)B");
        if let Some((_, [done, unit, total, total_unit])) =
            download.captures(status).map(|it| it.extract())
        {
            (layer.bytes.done, layer.bytes.total) = (bytes(done, unit), bytes(total, total_unit));
        } else if status.contains("complete") {
            layer.bytes.done = layer.bytes.total;
        }
        std::mem::replace(&mut layer.status, status.to_owned()) != status
    }

    pub fn bytes(&self) -> Bytes {
        self.layers.values().map(|layer| layer.bytes).sum()
    }
}

fn bytes(number: &str, unit: &str) -> f64 {
    let factor = match unit {
        "k" => 1e3,
        "M" => 1e6,
        "G" => 1e9,
        _ => 1.0,
    };
    number.parse::<f64>().unwrap_or_default() * factor
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn layers_add_up_and_a_repeated_line_is_no_advance() {
        let mut progress = Progress::default();
        let slow = "0123456789ab: Downloading [==>       ]  500kB/2MB";
        for (line, is_news) in [
            ("1.0: Pulling from team/shop", false),
            (slow, true),
            (slow, false),
            ("ba9876543210: Downloading  1MB/1.5GB", true),
            ("ba9876543210: Download complete", true),
            ("ba9876543210: Extracting  3MB/1.5GB", true),
        ] {
            assert_eq!(progress.read(line), is_news, "{line}");
        }
        let (done, total) = (1_500_500_000.0, 1_502_000_000.0);
        assert_eq!(progress.bytes(), Bytes { done, total });
    }
}
