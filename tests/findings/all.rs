//! The walks that the tests of this target share.

use std::sync::LazyLock;
use std::thread;

use crate::found::Found;
use crate::walk::LOCAL;

pub static BLAME: LazyLock<Found> = LazyLock::new(|| Found::by("blame", LOCAL, &[]));
pub static DELETES: LazyLock<Found> = LazyLock::new(|| Found::by("deletes", LOCAL, &[]));
pub static FRESH: LazyLock<Found> = LazyLock::new(|| failing_on("warning", "fresh"));
pub static REFUSALS: LazyLock<Found> = LazyLock::new(|| Found::by("refusals", LOCAL, &[]));
pub static STUCK: LazyLock<Found> = LazyLock::new(|| Found::by("stuck", LOCAL, &[]));
pub static SUBJECTS: LazyLock<Found> = LazyLock::new(|| failing_on("warning", "subjects"));
pub static UPGRADES: LazyLock<Found> = LazyLock::new(|| failing_on("error", "upgrades"));

fn failing_on(severity: &str, scenario: &str) -> Found {
    Found::by(scenario, LOCAL, &["--fail-on", severity])
}

/// Tests start in the order of their names, so this one also makes the walks overlap. Without it,
/// every thread would wait for the same walk.
#[test]
fn walks_end_with_their_exit_codes() {
    let lanes: [&[_]; _] = [
        &[(&STUCK, 1)],
        &[(&REFUSALS, 1), (&SUBJECTS, 1)],
        &[(&BLAME, 1), (&UPGRADES, 1)],
        &[(&DELETES, 0)],
        &[(&FRESH, 0)],
    ];
    thread::scope(|scope| {
        for lane in lanes {
            scope.spawn(move || {
                for (found, code) in lane {
                    found.assert_exit(*code);
                }
            });
        }
    });
}
