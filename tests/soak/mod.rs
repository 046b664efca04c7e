//! Walks a scenario and an audit many times, kills a third of the walks, and looks for what is left: `just soak`.

use std::collections::BTreeMap;
use std::fs;
use std::process::Command;
use std::time::{Duration, Instant};

use nix::sys::signal::Signal;
use serde_json::Value;

use crate::support::{
    Exits, KIND, LOCAL, Project, Ran, Running, Walked, containers_of, dangling_volumes, eventually,
    in_repository,
};

#[test]
#[ignore = "takes many minutes: run `just soak`"]
fn soak() {
    let number = |name: &str, default| std::env::var(name).map_or(default, |n| n.parse().unwrap());
    let (seed, mut verdicts) = (number("SOAK_SEED", 1), BTreeMap::new());
    let mut random = fastrand::Rng::with_seed(seed);
    let mut table = String::from(
        "| Provider | Work | Walks | Not killed | Median walk | Killed | Slowest `clean` |\n\
         | --- | --- | --- | --- | --- | --- | --- |\n",
    );
    for (provider, walks) in [
        (LOCAL, number("SOAK_LOCAL", 100)),
        (KIND, number("SOAK_KIND", 18)),
    ] {
        for (work, walks) in [
            (Work::Quickstart, walks.div_ceil(2)),
            (Work::Audit, walks / 2),
        ] {
            if walks > 0 {
                let mut soak = Soak::new(provider, work, verdicts.entry(work).or_default());
                soak.run(walks, &mut random);
                table += &soak.row();
            }
        }
    }
    println!(
        "\n{table}\nSeed {seed}. No cluster, container, volume, process or scratch folder was left."
    );
    for (work, verdict) in verdicts {
        println!(
            "{work:?}, where not killed: {}",
            verdict.unwrap_or_default()
        );
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Work {
    Quickstart,
    /// With all its stages, of a chart that has a claim, so with two clusters.
    Audit,
}

/// It comes after this share of the usual time of a walk, or of its steps.
#[derive(Clone, Copy)]
struct Kill {
    share: f64,
    is_in_steps: bool,
}

struct Soak<'a> {
    provider: &'static str,
    work: Work,
    project: Project,
    /// That of the first walk.
    verdict: &'a mut Option<String>,
    whole: Vec<Duration>,
    /// Of the last whole walk.
    time_in_steps: Duration,
    cleans: Vec<Duration>,
    killed: BTreeMap<&'static str, usize>,
}

impl<'a> Soak<'a> {
    fn new(provider: &'static str, work: Work, verdict: &'a mut Option<String>) -> Self {
        Self {
            provider,
            work,
            project: Project::with_engine(),
            verdict,
            whole: Vec::new(),
            time_in_steps: Duration::ZERO,
            cleans: Vec::new(),
            killed: BTreeMap::new(),
        }
    }

    fn run(&mut self, walks: u64, random: &mut fastrand::Rng) {
        let volumes = (self.provider == KIND).then(dangling_volumes);
        for number in 1..=walks {
            let mut kill = (number % 3 == 0).then(|| Kill {
                share: random.f64(),
                // On kind most of a short walk is its boot, so two kills of three wait for the steps.
                is_in_steps: number % 9 != 6,
            });
            // A walk that ends before its kill is one more whole walk, and the kill comes sooner.
            while !self.walk(kill) {
                kill.iter_mut().for_each(|it| it.share *= 0.9);
            }
            println!(
                "{:?} {number} of {walks} on {} left nothing",
                self.work, self.provider
            );
        }
        assert!(
            walks < 3 || self.killed.contains_key("in a step"),
            "{:?}",
            self.killed
        );
        if let Some(before) = volumes {
            let is_clear = eventually(|| dangling_volumes().is_subset(&before));
            assert!(is_clear, "left: {:?}", &dangling_volumes() - &before);
        }
    }

    /// False if the kill came too late.
    fn walk(&mut self, kill: Option<Kill>) -> bool {
        let _ = fs::remove_dir_all(self.project.path("reports"));
        let (mut command, started) = (self.command(), Instant::now());
        let mut running = Running::start(&mut command);
        if let Some(Kill { share, is_in_steps }) = kill {
            let (mut since, mut usual) = (started, self.median());
            if is_in_steps {
                running.until(|it| it.printed().contains("Start Kubernetes"));
                (since, usual) = (Instant::now(), self.time_in_steps);
            }
            eventually(|| running.has_ended() || since.elapsed() >= usual.mul_f64(share));
            if !running.has_ended() {
                running.signal(Signal::SIGKILL);
            }
        }
        let ran = running.finish();
        let is_killed = ran.code.is_none();
        let mut clusters = self.project.clusters();
        if is_killed {
            self.after_kill(ran);
        } else {
            self.whole.push(started.elapsed());
            let walked = self.project.walked(ran);
            let steps = walked.events("stepEnded").into_iter();
            let seconds = steps.map(|it| it["seconds"].as_f64().unwrap()).sum();
            self.time_in_steps = Duration::from_secs_f64(seconds);
            let verdict = verdict(walked.assert_passed());
            assert_eq!(*self.verdict.get_or_insert(verdict.clone()), verdict);
            let started = walked.events("clusterReady").into_iter();
            clusters.extend(started.map(|it| it["name"].as_str().unwrap().into()));
        }
        // A question to the engine, asked before any cluster was claimed, ends by itself.
        eventually(|| !is_killed || self.project.left().is_empty());
        self.project.assert_nothing_left();
        for cluster in clusters.iter().filter(|_| self.provider == KIND) {
            assert!(containers_of(cluster).is_empty(), "{cluster} is left");
        }
        is_killed == kill.is_some()
    }

    fn command(&self) -> Command {
        let mut command = self.project.kindwalk("");
        let chart =
            |version| in_repository("tests/findings/cases/rolling-update-one-volume").join(version);
        match self.work {
            Work::Quickstart => command
                .arg("run")
                .arg(in_repository("scenarios/quickstart.yaml")),
            Work::Audit => command
                .args(["audit", "--from"])
                .arg(chart("1"))
                .arg("--to")
                .arg(chart("2")),
        };
        command.args(["--provider", self.provider, "--jobs", "2"]);
        command
    }

    fn after_kill(&mut self, ran: Ran) {
        let started = Instant::now();
        self.project.clean();
        self.cleans.push(started.elapsed());
        let record = self.project.records().pop();
        let mut phase = "starting";
        if record.is_some_and(|record| !record.events("walkStarted").is_empty()) {
            self.project.kindwalk("report reports").exits(0);
            let walked = self.project.walked(ran);
            let has = |event| !walked.events(event).is_empty();
            assert!(has("walkEnded") || walked.result()["status"] == "interrupted");
            if has("endState") {
                phase = "tearing down";
            } else if has("stepStarted") {
                phase = "in a step";
            }
        }
        *self.killed.entry(phase).or_default() += 1;
    }

    fn median(&self) -> Duration {
        let mut times = self.whole.clone();
        times.sort();
        times[times.len() / 2]
    }

    fn row(&self) -> String {
        let (whole, killed) = (self.whole.len(), self.cleans.len());
        let phases = self.killed.iter().map(|(phase, n)| format!("{n} {phase}"));
        format!(
            "| `{}` | {:?} | {} | {whole} | {:.1?} | {killed} ({}) | {:.1?} |\n",
            self.provider,
            self.work,
            whole + killed,
            self.median(),
            phases.collect::<Vec<_>>().join(", "),
            self.cleans.iter().max().copied().unwrap_or_default()
        )
    }
}

/// The status of the walk and of each step, and the findings.
fn verdict(walked: &Walked) -> String {
    let result = walked.result();
    let each = |list: &str, keys: &[&str]| -> Value {
        let items = result[list].as_array().unwrap().iter();
        let values = items.flat_map(|item| keys.iter().map(|key| item[key].clone()));
        values.collect()
    };
    let steps = each("steps", &["status"]);
    let findings = each("findings", &["rule", "subjects", "resolved"]);
    format!("{}, steps {steps}, findings {findings}", result["status"])
}
