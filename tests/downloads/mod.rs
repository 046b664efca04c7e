//! Tests that need conda-forge or the tools' own releases. The others take what is in the tool cache.

use std::fs;

use crate::support::{Exits, LOCAL, Project, names_in};

#[test]
#[ignore = "downloads the tools"]
fn an_empty_cache_gets_the_tools_and_then_serves_a_walk_offline() {
    let project = Project::new();
    let cache = project.home().join("tools");
    // It is a link to the usual one.
    fs::remove_file(&cache).unwrap();
    let scenario = "steps: [{name: Use them, run: helm list; kubectl get namespace default}]";
    let walk = || project.command(LOCAL, scenario);

    let refused = walk().arg("--offline").exits(3);
    refused.says_in_prose("is neither on PATH nor in the tool cache");
    project.run(&mut walk()).assert_passed();
    let installed = names_in(&cache);
    let has_servers = installed
        .iter()
        .any(|it| it.starts_with("kubernetes-server-"));
    assert!(has_servers, "{installed:?}");
    project.run(walk().arg("--offline")).assert_passed();
}
