//! How soon a check notices a write, and how long a step that changed nothing takes to settle.

use std::path::Path;
use std::process::Stdio;
use std::time::Duration;

use chrono::{DateTime, Utc};
use serde_json::Value;

use crate::measure::{Row, median, percentile, spent};
use crate::proxy::Proxy;
use crate::support::{KIND, Project};

const WRITES: usize = 100;
const IDLE_STEPS: usize = 20;
/// So that the check is waiting when its write comes.
const PAUSE: Duration = Duration::from_millis(100);

pub fn measure() -> Vec<Row> {
    let mut scenario = "steps:\n  - name: writes\n    expect:\n".to_owned();
    scenario.extend(
        (0..WRITES)
            .map(|write| format!("      - {{object: cm/write-{write}, namespace: default}}\n")),
    );
    scenario.extend(
        (0..IDLE_STEPS).map(|step| {
            format!("  - {{name: idle {step}, run: 'true', expect: [changes: none]}}\n")
        }),
    );
    let project = Project::with_engine();
    let walk = project
        .command(KIND, &scenario)
        .stdout(Stdio::piped())
        .spawn()
        .unwrap();

    await_event(&project, "stepStarted");
    let scratch = await_event(&project, "scratch");
    let proxy = Proxy::start(&Path::new(scratch["path"].as_str().unwrap()).join("kubeconfig"));
    let write = |write| {
        std::thread::sleep(PAUSE);
        let sent = Utc::now();
        proxy.create_config_map(&format!("write-{write}"));
        sent
    };
    let sent: Vec<DateTime<Utc>> = (0..WRITES).map(write).collect();

    let walked = project.walked(walk.wait_with_output().unwrap().into());
    let checks = walked.assert_passed().events_in("writes", "check");
    let noticed = checks.iter().map(|check| {
        check["at"]
            .as_str()
            .unwrap()
            .parse::<DateTime<Utc>>()
            .unwrap()
    });
    // The record cuts its times to whole milliseconds, so one is added.
    let delays: Vec<f64> = noticed
        .zip(sent)
        .map(|(noticed, sent)| (noticed - sent).as_seconds_f64() * 1e3 + 1.0)
        .collect();
    let settling = median(
        (0..IDLE_STEPS).map(|step| spent(&walked, &format!("idle {step}"), "inventory") * 1e3),
    );
    let details = format!("{:.0} ms, of {WRITES} writes", median(delays.clone()));
    vec![
        Row::absolute(
            "From sending a write to the check noticing, p95",
            20.0,
            percentile(delays, 0.95),
            " ms",
            details,
        ),
        Row::absolute(
            "Settling and inventory after a step that changed nothing",
            300.0,
            settling,
            " ms",
            format!("of {IDLE_STEPS} steps"),
        ),
    ]
}

fn await_event(project: &Project, sort: &str) -> Value {
    loop {
        if let Some(record) = project.records().pop() {
            assert!(record.events("walkEnded").is_empty(), "{}", record.log());
            if let Some(&event) = record.events(sort).first() {
                return event.clone();
            }
        }
        std::thread::sleep(PAUSE);
    }
}
