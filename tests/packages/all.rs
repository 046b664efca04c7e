//! The walks that the tests of this target share.

use std::thread;

use crate::{kubectl, shared, steps};

/// Tests start in the order of their names, so this one also makes the walks overlap. Without it,
/// every thread would wait for the same walk.
#[test]
fn walks_end_with_their_exit_codes() {
    thread::scope(|scope| {
        scope.spawn(|| shared::WALK.1.assert_passed());
        scope.spawn(|| kubectl::WALK.1.assert_ended(1, "failed"));
        scope.spawn(|| steps::WALK.1.assert_ended(1, "failed"));
    });
}
