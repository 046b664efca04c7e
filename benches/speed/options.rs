//! The stage `options` on real charts, against plain `helm template`. Memory is read from Linux's /proc.

use std::path::Path;
use std::process::Command;
use std::time::{Duration, Instant};
use std::{env, fs, thread};

use crate::measure::{Row, median, rounds, seconds};
use crate::support::{Project, Running, names_in};

const DEFAULT_BUDGET: f64 = 60.0;
const SERVERS: [&str; 2] = ["etcd", "kube-apiserver"];
const SAMPLE_EVERY: Duration = Duration::from_millis(20);

#[derive(Debug, Default)]
struct Cost {
    /// Of the whole command, with the API server's start.
    seconds: f64,
    helm_seconds: f64,
    /// Of kindwalk and its Helm processes, at one time.
    megabytes: f64,
    server_megabytes: f64,
}

struct Chart {
    name: String,
    ratio: f64,
    cost: Cost,
}

pub fn of_real_charts() -> Vec<Row> {
    let Some(folder) = env::var_os("CHARTS") else {
        eprintln!("`options` is left out. It needs the absolute path CHARTS.");
        return Vec::new();
    };
    let folder = Path::new(&folder);
    let names = names_in(folder)
        .into_iter()
        .filter(|it| folder.join(it).join("new").exists());
    let charts = Vec::from_iter(names.map(|name| measure(&folder.join(&name), name)));
    let most = |of: fn(&Cost) -> f64| {
        let chart = charts
            .iter()
            .max_by(|a, b| of(&a.cost).total_cmp(&of(&b.cost)));
        chart.expect("CHARTS has no NAME/new")
    };
    let (slowest, largest) = (most(|it| it.seconds), most(|it| it.megabytes));
    let mut rows = Vec::from_iter(charts.iter().map(|it| {
        let measure = format!("The options of {}, against one `helm template`", it.name);
        Row::absolute(&measure, 50.0, it.ratio, "", it.details())
    }));
    let (ratio, count) = (
        median(charts.iter().map(|it| it.ratio)),
        format!("{} charts", charts.len()),
    );
    rows.extend([
        Row::absolute(
            "The options of the median chart, against one `helm template`",
            50.0,
            ratio,
            "",
            count,
        ),
        Row::absolute(
            &format!("The slowest chart's options ({})", slowest.name),
            DEFAULT_BUDGET,
            slowest.cost.seconds,
            " s",
            slowest.details(),
        ),
        Row::absolute(
            &format!("The most memory for a chart's options ({})", largest.name),
            500.0,
            largest.cost.megabytes,
            " MB",
            largest.details(),
        ),
    ]);
    rows
}

impl Chart {
    fn details(&self) -> String {
        let Cost {
            seconds,
            helm_seconds,
            megabytes,
            server_megabytes,
        } = self.cost;
        format!(
            "{seconds:.1} s against {helm_seconds:.3} s; {megabytes:.0} MB, and {server_megabytes:.0} MB for the API server"
        )
    }
}

/// `folder` has the chart in `new`, and may have `values.yaml` and `namespace`.
fn measure(folder: &Path, name: String) -> Chart {
    let (project, chart, values) = (
        Project::new(),
        folder.join("new"),
        folder.join("values.yaml"),
    );
    let namespace = fs::read_to_string(folder.join("namespace")).unwrap_or("default".into());
    let with_inputs = |mut command: Command| {
        command.arg(&chart).args(["--namespace", namespace.trim()]);
        if values.exists() {
            command.arg("-f").arg(&values);
        }
        command
    };
    eprintln!("{name}");
    let costs = rounds(|| {
        let helm = || {
            seconds(&mut with_inputs(project.inside(
                Command::new("helm"),
                "template --kube-version 1.34.3 bench",
            )))
        };
        let words = "audit --only options --provider local --fail-on never --from";
        Cost {
            helm_seconds: median((0..5).map(|_| helm())),
            ..watch(&mut with_inputs(project.kindwalk(words)))
        }
    });
    let middle = |of: fn(&Cost) -> f64| median(costs.iter().map(of));
    Chart {
        name,
        ratio: middle(|it| it.seconds / it.helm_seconds),
        cost: Cost {
            seconds: middle(|it| it.seconds),
            helm_seconds: middle(|it| it.helm_seconds),
            megabytes: middle(|it| it.megabytes),
            server_megabytes: middle(|it| it.server_megabytes),
        },
    }
}

fn watch(command: &mut Command) -> Cost {
    let (started, mut cost) = (Instant::now(), Cost::default());
    let mut running = Running::start(command);
    while !running.has_ended() {
        let (mut own, mut servers) = (0.0, 0.0);
        for (name, megabytes) in family(running.id()) {
            *(if SERVERS.contains(&&*name) {
                &mut servers
            } else {
                &mut own
            }) += megabytes;
        }
        cost.megabytes = cost.megabytes.max(own);
        cost.server_megabytes = cost.server_megabytes.max(servers);
        thread::sleep(SAMPLE_EVERY);
    }
    cost.seconds = started.elapsed().as_secs_f64();
    let ran = running.finish();
    assert_eq!(ran.code, Some(0), "{command:?}:\n{}", ran.all());
    cost
}

/// The name and the resident size of the process and of all below it. Any may end meanwhile.
fn family(id: u32) -> Vec<(String, f64)> {
    let read = |file: &str| fs::read_to_string(format!("/proc/{id}/{file}")).unwrap_or_default();
    let status = read("status");
    let field = |name| {
        status
            .lines()
            .find_map(|it| it.strip_prefix(name)?.split_whitespace().next())
    };
    let own = field("Name:").zip(field("VmRSS:"));
    let own = own.map(|(name, size)| (name.to_owned(), size.parse::<f64>().unwrap() / 1e3));
    let threads = names_in(Path::new(&format!("/proc/{id}/task")));
    let children = String::from_iter(
        threads
            .iter()
            .map(|it| read(&format!("task/{it}/children"))),
    );
    let below = children
        .split_whitespace()
        .flat_map(|it| family(it.parse().unwrap()));
    own.into_iter().chain(below).collect()
}
