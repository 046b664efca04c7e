//! Many objects, steps and bytes. These walks use the local provider, and Linux's /proc.

use std::path::Path;

use crate::measure::{Row, median, rounds, spent};
use crate::proxy::Proxy;
use crate::support::many_crds;
use crate::support::{Project, Walked};

/// The argument with which a step calls this program back.
pub const FILL: &str = "fill";
const WRITERS: usize = 8;
const PEAK_MEMORY: &str = "  - {name: memory, run: grep VmHWM /proc/$PPID/status}\n";

pub fn fill(count: usize) {
    let proxy = &Proxy::start(Path::new(&std::env::var_os("KUBECONFIG").unwrap()));
    std::thread::scope(|scope| {
        for writer in 0..WRITERS {
            scope.spawn(move || {
                (writer..count)
                    .step_by(WRITERS)
                    .for_each(|n| proxy.create_config_map(&format!("object-{n}")))
            });
        }
    });
}

#[derive(Debug)]
struct Cost {
    /// Without the cluster's start and end, which would flatter a ratio.
    seconds: f64,
    megabytes: f64,
}

fn walk(steps: &str) -> (Walked, Cost) {
    let project = Project::with_engine();
    let walked = project.walk(&format!("steps:\n{steps}{PEAK_MEMORY}"));
    let status = walked.assert_passed().events_in("memory", "output")[0]["text"]
        .as_str()
        .unwrap();
    let megabytes = status
        .split_whitespace()
        .nth(1)
        .unwrap()
        .parse::<f64>()
        .unwrap()
        / 1e3;
    let seconds = walked
        .events("stepEnded")
        .iter()
        .map(|step| step["seconds"].as_f64().unwrap())
        .sum();
    (walked, Cost { seconds, megabytes })
}

fn growth(what: &str, costs: &[(Cost, Cost)]) -> [Row; 2] {
    [
        Row::ratio(
            &format!("{what}: time"),
            12.0,
            costs.iter().map(|(ten, one)| (ten.seconds, one.seconds)),
            "s",
        ),
        Row::ratio(
            &format!("{what}: memory"),
            12.0,
            costs
                .iter()
                .map(|(ten, one)| (ten.megabytes, one.megabytes)),
            "MB",
        ),
    ]
}

/// The inventory is that of the step that made the objects, so all of them are changes.
pub fn objects() -> Vec<Row> {
    let this = std::env::current_exe().unwrap();
    let filled = |count: usize| {
        let (walked, cost) = walk(&format!(
            "  - {{name: fill, run: '\"{}\" {FILL} {count}'}}\n\
             \x20 - {{name: get, run: 'kubectl get -A -o json $(kubectl api-resources --verbs=list -o name | paste -sd,) > /dev/null'}}\n",
            this.display()
        ));
        assert_eq!(
            walked.events_in("fill", "changes")[0]["changes"]
                .as_array()
                .unwrap()
                .len(),
            count
        );
        (
            Cost {
                seconds: spent(&walked, "fill", "inventory"),
                ..cost
            },
            spent(&walked, "get", "action"),
        )
    };
    let runs = rounds(|| (filled(10_000), filled(1_000).0));
    let against_kubectl = runs
        .iter()
        .map(|((cost, kubectl), _)| (cost.seconds, *kubectl));
    let megabytes = median(runs.iter().map(|((cost, _), _)| cost.megabytes));
    let mut rows = vec![
        Row::ratio(
            "Settling and inventory of 10,000 new objects, against `kubectl get` of every kind",
            0.25,
            against_kubectl,
            "s",
        ),
        Row::absolute(
            "Peak memory with 10,000 objects",
            300.0,
            megabytes,
            " MB",
            String::new(),
        ),
    ];
    let costs: Vec<_> = runs.into_iter().map(|((ten, _), one)| (ten, one)).collect();
    rows.extend(growth("10,000 objects against 1,000", &costs));
    rows
}

pub fn steps_and_output() -> Vec<Row> {
    let steps = |count| {
        walk(
            &(0..count)
                .map(|n| format!("  - {{name: step {n}, run: 'true'}}\n"))
                .collect::<String>(),
        )
        .1
    };
    let output = |megabytes| {
        walk(&format!(
            "  - {{name: print, run: 'head -c {megabytes}000000 <(yes a line of output)'}}\n"
        ))
        .1
    };
    let of_steps = growth("200 steps against 20", &rounds(|| (steps(200), steps(20))));
    let of_output = growth(
        "1 GB of output against 100 MB",
        &rounds(|| (output(1000), output(100))),
    );
    of_steps.into_iter().chain(of_output).collect()
}

pub fn secrets() -> Vec<Row> {
    let make = "for n in $(seq 10); do head -c 520000 /dev/urandom | base64 > $SCRATCH/value; \
                kubectl create secret generic s$n --from-file=$SCRATCH/value; done";
    let peaks = rounds(|| {
        walk(&format!("  - {{name: make, run: '{make}'}}\n"))
            .1
            .megabytes
    });
    let measure = "Peak memory with ten Secrets of 700 kB";
    vec![Row::absolute(
        measure,
        150.0,
        median(peaks),
        " MB",
        String::new(),
    )]
}

pub fn holds() -> Vec<Row> {
    let this = std::env::current_exe().unwrap();
    let held = |count: usize| {
        let check =
            "{objects: cm, namespace: '*', cel: 'self.metadata.name != \"x\"', throughout: true}";
        let fill = format!("'\"{}\" {FILL} {count}'", this.display());
        let step = format!("  - {{name: fill, run: {fill}, expect: [{check}]}}\n");
        walk(&step).1.seconds
    };
    let times = rounds(|| (held(5000), held(500)));
    let measure = "A step with a hold on 5,000 new objects, against 500";
    vec![Row::ratio(measure, 12.0, times, "s")]
}

/// It counts the walks that fail.
pub fn crds() -> Vec<Row> {
    let walks = rounds(|| {
        let walked = many_crds::walk_with_few_files(1000);
        (
            walked.code == Some(0),
            spent(&walked, "Make them", "action"),
            spent(&walked, "Make them", "inventory"),
        )
    });
    let failed = walks.iter().filter(|walk| !walk.0).count();
    let details = format!(
        "{:.0} s to create them, {:.0} s to settle",
        median(walks.iter().map(|walk| walk.1)),
        median(walks.iter().map(|walk| walk.2))
    );
    let measure = "Walks with 1,000 CRDs that fail under `ulimit -Sn 256`";
    vec![Row::absolute(
        measure,
        0.0,
        failed as f64,
        " walks",
        details,
    )]
}
