//! A probe of a Service, through real rollouts.

use crate::support::{KIND, Project, in_repository};

/// `ROLLOUTS=10` makes it a test of reliability.
#[test]
#[ignore = "needs kind"]
fn a_recreate_has_one_gap_and_a_rolling_update_none() {
    let rollouts = std::env::var("ROLLOUTS").map_or(1, |count| count.parse().unwrap());
    let chart = in_repository("scenarios/packages/stack/web")
        .display()
        .to_string();
    let mut scenario = format!(
        "cluster: {{images: ['busybox:1.37']}}
packages:
  rolling: {{chart: '{chart}', release: rolling}}
  recreate: {{chart: '{chart}', release: recreate, values: {{strategy: Recreate}}}}
steps: [{{name: Install, install: '*'}}]
finally:\n"
    );
    let mut upgrade = |name: &str, package: &str, limit: &str| {
        scenario += &format!(
            "  - {{name: {name}, upgrade: {{package: {package}, values: {{greeting: {name}}}}}, \
             expect: [{{http: service/{package}, namespace: default, throughout: true{limit}}}]}}\n"
        );
    };
    for round in 0..rollouts {
        upgrade(&format!("rolling {round}"), "rolling", "");
        upgrade(&format!("recreate {round}"), "recreate", ", maxGap: 2m");
    }
    upgrade("too long", "recreate", ", maxGap: 500ms");
    let project = Project::with_engine();
    let walked = project.run(&mut project.command(KIND, &scenario));

    for round in 0..rollouts {
        let check = |name| {
            let step = format!("{name} {round}");
            let check = walked
                .assert_step(&step, "passed", "")
                .events_in(&step, "check")[0];
            println!("{step}: {}", check["seen"]);
            check
        };
        assert!(check("rolling")["gaps"].is_null());
        // The new pod sleeps for a second before it listens.
        let gaps = check("recreate")["gaps"].as_array().unwrap();
        assert!(
            matches!(&gaps[..], [gap] if gap["seconds"].as_f64() > Some(1.0)),
            "{gaps:?}"
        );
    }
    walked
        .assert_step("too long", "failed", "with no gap over 500ms")
        .assert_report_says("1 gap in");
}
