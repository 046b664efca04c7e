//! Starts the walks that several tests share.
//!
//! Tests start in the order of their names, so this one is first. Without it, every test thread
//! would wait for the same walk, and the processors would idle whenever that walk does.

use std::sync::Mutex;
use std::thread;

use super::findings::{self, cases, walks};
use super::{checks, packages};
use crate::support::Walked;

type SharedWalk = (fn() -> &'static Walked, i32);

/// Each with its exit code, in the order in which the tests need them.
const WALKS: &[SharedWalk] = &[
    (|| &cases::FAULTY.walked, 1),
    (|| &cases::MENDED.walked, 0),
    (|| &checks::redefined::WALKED, 1),
    (|| &checks::inventory::WALKED, 1),
    (|| &checks::time::WALKED, 1),
    (|| &checks::objects::WALKED, 1),
    (|| &walks::FAULTS, 1),
    #[cfg(target_os = "linux")]
    (|| &super::safety::watches::WALKED, 3),
    (|| &walks::DELETES, 0),
    (|| &walks::FRESH, 0),
    (|| &walks::STACK, 1),
    (|| &walks::UPGRADES, 1),
    (|| &findings::simulation::WALKED, 3),
    (|| &findings::limits::WALKED, 3),
    (|| &packages::steps::WALKED, 1),
    (|| &packages::kubectl::WALKED, 1),
    (|| &packages::shared::WALKED, 0),
    #[cfg(target_os = "linux")]
    (super::safety::shared::walked, 0),
    (|| &checks::false_passes::WALKED, 1),
];

#[test]
fn shared_walks_end_with_their_exit_codes() {
    let queue = Mutex::new(WALKS.iter());
    let next = || queue.lock().unwrap().next();
    let lanes = thread::available_parallelism().unwrap().get() + 1;
    thread::scope(|scope| {
        for _ in 0..lanes {
            scope.spawn(|| {
                while let Some((walk, code)) = next() {
                    let walked = walk();
                    assert_eq!(walked.code, Some(*code), "{}", walked.printed);
                }
            });
        }
    });
}
