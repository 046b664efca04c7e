//! `.kindwalk-versions` chooses the node image.

use crate::no_cluster::init::PINS;
use crate::support::{Exits, PASSING, Project, assert_contains};

#[test]
#[ignore = "needs kind"]
fn the_pinned_kubernetes_is_booted_though_the_engine_has_a_newer_one() {
    let project = Project::with_engine().with("scenarios/any.yaml", PASSING);
    project.write(PINS, "kubernetes 1.32.3");
    // It fails, since the command shows the image and a boot takes long.
    project.wrap("kind", "echo kind v0.33.0; [ $1 != create ]");
    project.kindwalk("run scenarios --provider kind").exits(3);
    assert_contains(project.record().log(), "--image kindest/node:v1.32.3");
}
