//! The progress bar of an install.

use std::time::Duration;

use crate::record::{Recorder, Wait};

const WIDTH: usize = 10;
const TICK: Duration = Duration::from_millis(250);

/// `label [#####-----] 52%`, or the size so far when the total is not known.
pub(super) fn line(label: &str, done: u64, total: Option<u64>) -> Wait {
    match total.and_then(|total| (done.min(total) * 100).checked_div(total)) {
        Some(percent) => {
            let filled = "#".repeat(percent as usize * WIDTH / 100);
            Wait::from(label).with_progress(format!(" [{filled:-<WIDTH$}] {percent}%"))
        }
        None => format!("{label} {} MB", done / 1_000_000).into(),
    }
}

/// Shows a moving bar during work that reports no progress.
pub(super) async fn busy<T>(recorder: &Recorder, label: &str, work: impl Future<Output = T>) -> T {
    tokio::pin!(work);
    let mut tick = 0;
    loop {
        let mark = format!("{}##", "-".repeat(tick % (WIDTH - 1)));
        recorder.waiting(Wait::from(label).with_progress(format!(" [{mark:-<WIDTH$}]")));
        if let Ok(done) = tokio::time::timeout(TICK, &mut work).await {
            return done;
        }
        tick += 1;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_bar_fills_with_the_share_done() {
        let line = |label, done, total| line(label, done, total).to_string();
        assert_eq!(line("helm", 52, Some(100)), "helm [#####-----] 52%");
        assert_eq!(line("helm", 7, Some(7)), "helm [##########] 100%");
        assert_eq!(line("helm", 0, Some(0)), "helm 0 MB");
        assert_eq!(line("helm", 3_200_000, None), "helm 3 MB");
    }
}
