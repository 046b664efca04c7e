//! Walks one scenario many times, kills a third of the walks, and looks for what is left: `just soak`.

use std::collections::BTreeMap;
use std::fs;
use std::process::Output;
use std::time::{Duration, Instant};

use crate::support::sandbox::{
    Running, Sandbox, containers_of, dangling_volumes, eventually, output_of,
};
use crate::support::walk::{KIND, LOCAL, Project, Walked, in_project};
use nix::sys::signal::Signal;
use serde_json::Value;

#[test]
#[ignore = "takes many minutes: run `just soak`"]
fn soak() {
    let number = |name: &str, default| std::env::var(name).map_or(default, |n| n.parse().unwrap());
    let (seed, mut verdict) = (number("SOAK_SEED", 1), None);
    let mut random = fastrand::Rng::with_seed(seed);
    let mut table = String::from(
        "| Provider | Walks | Not killed | Median walk | Killed | Slowest `clean` |\n\
         | --- | --- | --- | --- | --- | --- |\n",
    );
    for (provider, walks) in [
        (LOCAL, number("SOAK_LOCAL", 100)),
        (KIND, number("SOAK_KIND", 15)),
    ] {
        if walks > 0 {
            let mut soak = Soak::new(provider, &mut verdict);
            soak.run(walks, &mut random);
            table += &soak.row();
        }
    }
    println!(
        "\n{table}\nSeed {seed}. No cluster, container, volume, process or scratch folder was \
         left.\nEvery walk that was not killed gave: {}",
        verdict.unwrap_or_default()
    );
}

struct Soak<'a> {
    provider: &'static str,
    sandbox: Sandbox,
    /// That of the first walk.
    verdict: &'a mut Option<String>,
    whole: Vec<Duration>,
    cleans: Vec<Duration>,
    killed: BTreeMap<&'static str, usize>,
}

impl<'a> Soak<'a> {
    fn new(provider: &'static str, verdict: &'a mut Option<String>) -> Self {
        Self {
            provider,
            sandbox: Sandbox::new(Project::new()),
            verdict,
            whole: Vec::new(),
            cleans: Vec::new(),
            killed: BTreeMap::new(),
        }
    }

    fn run(&mut self, walks: u64, random: &mut fastrand::Rng) {
        let volumes = (self.provider == KIND).then(dangling_volumes);
        for number in 1..=walks {
            let mut share = (number % 3 == 0).then(|| random.f64());
            // A walk that ends before its kill is one more whole walk, and the kill comes sooner.
            while !self.walk(share) {
                share = share.map(|share| share * 0.9);
            }
            println!("{} walk {number} of {walks} left nothing", self.provider);
        }
        if let Some(before) = volumes {
            let is_clear = eventually(|| dangling_volumes().is_subset(&before));
            assert!(is_clear, "left: {:?}", &dangling_volumes() - &before);
        }
    }

    /// Kills the walk after that share of a walk's usual time. False if the kill came too late.
    fn walk(&mut self, share: Option<f64>) -> bool {
        let _ = fs::remove_dir_all(self.sandbox.at("reports"));
        let mut command = self.sandbox.kindwalk(&["run", "--provider", self.provider]);
        let started = Instant::now();
        let mut running = Running::start(command.arg(in_project("scenarios/quickstart.yaml")));
        if let Some(after) = share.map(|share| self.median().mul_f64(share)) {
            eventually(|| running.has_ended() || started.elapsed() >= after);
            if !running.has_ended() {
                running.signal(Signal::SIGKILL);
            }
        }
        let output = running.finish();
        let is_killed = output.status.code().is_none();
        let mut clusters = self.sandbox.clusters();
        if is_killed {
            self.after_kill(&output);
        } else {
            self.whole.push(started.elapsed());
            let walked = self.sandbox.project.read(&output);
            let verdict = verdict(walked.assert_passed());
            assert_eq!(*self.verdict.get_or_insert(verdict.clone()), verdict);
            let name = &walked.events("clusterReady")[0]["name"];
            clusters.push(name.as_str().unwrap().into());
        }
        // A question to the engine, asked before any cluster was claimed, ends by itself.
        eventually(|| !is_killed || self.sandbox.left().is_empty());
        self.sandbox.assert_nothing_left();
        for cluster in clusters.iter().filter(|_| self.provider == KIND) {
            assert!(containers_of(cluster).is_empty(), "{cluster} is left");
        }
        is_killed == share.is_some()
    }

    fn after_kill(&mut self, output: &Output) {
        let started = Instant::now();
        self.sandbox.clean();
        self.cleans.push(started.elapsed());
        let folder = self.sandbox.project.walk_folders().pop();
        let record = folder.and_then(|folder| fs::read(folder.join("events.jsonl")).ok());
        let mut phase = "starting";
        if record.is_some_and(|record| record.contains(&b'\n')) {
            output_of(&mut self.sandbox.kindwalk(&["report", "reports"]));
            let walked = self.sandbox.project.read(output);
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
            "| `{}` | {} | {whole} | {:.1?} | {killed} ({}) | {:.1?} |\n",
            self.provider,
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
