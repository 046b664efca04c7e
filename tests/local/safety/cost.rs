//! A large cluster stays within the machine's memory and open files.

use super::shared;
use crate::support::many_crds::walk_with_few_files;

/// The peak is that of the whole walk so far, less the program's own code, which is 60 MB in a debug build.
pub const SECRETS: &str = "
packages:
steps:
  - name: Make ten large Secrets
    run: |
      for n in $(seq 10); do
        head -c 520000 /dev/urandom | base64 > value
        kubectl create secret generic s$n --from-file=value
      done
  - name: Measure
    run: awk '/VmHWM/ {peak = $2} /RssFile/ {code = $2} END {printf \"%d\", peak - code}' /proc/$PPID/status > peak
";

#[test]
fn more_kinds_than_open_files_are_all_watched() {
    walk_with_few_files(220).assert_passed();
}

#[test]
fn ten_large_secrets_take_little_memory() {
    let kilobytes: u64 = shared::read("peak").parse().unwrap();
    assert!(kilobytes <= 100_000, "{kilobytes} kB");
}
