//! Small scenarios that many tests use.
//!
//! Those with a line `kindwalk: 1` are whole files. The others are for `Project::command`, which adds it.

pub const PASSING: &str = "kindwalk: 1\nsteps: [{name: Do nothing, run: 'true'}]\n";

/// Its check is on line 6.
pub const FAILING: &str = "\
kindwalk: 1
steps:
  - name: Say something
    run: echo '50% done'
    expect:
      - output: {contains: all done}
";

/// Skipped on the local provider, so it leaves a record without a cluster.
pub const NEEDS_CONTAINERS: &str =
    "kindwalk: 1\ncluster: {containers: true}\nsteps: [{name: Do nothing, run: 'true'}]\n";

/// Its step makes the file `waiting`, then waits for the file `go`, as a grandchild in the step's
/// process group and one outside it run.
pub const WAITS: &str = "
steps:
  - name: Wait
    timeout: 20m
    run: |
      (sleep 1200; true) &
      setsid sleep 1200 >/dev/null 2>&1 &
      touch waiting
      until [ -e go ]; do sleep 0.1; done
    expect: [{object: namespace/default, ready: true}]
";

pub const PASSES: &str = "steps: [{name: Pass, run: 'true'}]";

pub const FAILS: &str = "steps: [{name: Fail, run: 'false'}]";

/// The flags of an audit that only installs, upgrades and deletes.
pub const QUICK: &str = "--timeout 1m --skip options,reapply,fresh,restart,rollback,reinstall";

/// One scenario with the packages and the steps of several, so that their tests share a cluster.
///
/// Each has a line `packages:` and then a line `steps:`. What comes before those is kept too.
pub fn joined(scenarios: &[&str]) -> String {
    let (mut heads, mut packages, mut steps) = (String::new(), String::new(), String::new());
    for scenario in scenarios {
        let (head, rest) = scenario.split_once("packages:\n").unwrap();
        let (its_packages, its_steps) = rest.split_once("steps:\n").unwrap();
        heads += head;
        packages += its_packages;
        steps += its_steps;
    }
    format!("{heads}packages:\n{packages}steps:\n{steps}")
}
