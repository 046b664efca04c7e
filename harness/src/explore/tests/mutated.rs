//! Damaged charts, taken through all that needs no Helm. `just fuzz` does that for longer.

use std::cell::Cell;
use std::collections::BTreeMap;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};
use std::{env, fs};

use fastrand::Rng;
use serde_json::{Value, json};

use super::generated::Generated;
use super::{KUBERNETES, charts};
use crate::explore::chart::Charts;
use crate::explore::model::Model;
use crate::explore::plan::{Solver, pack, probes};
use crate::explore::render::tests::assert_prints_what_parses;

const VALUES: &str = "values.yaml";
/// The reader's fuel for one file, if each node were the dearest.
const MAX_STEPS: usize = 400_000 * 11;
const KEYS_TO_PLAN: usize = 40;
const INPUTS_FOR_A_SEED: usize = 20;

#[rustfmt::skip]
const SCRAPS: &[&str] = &[
    "{{", "}}", "{{-", "-}}", "{", "(", ")", "|", "\"", "`", "$", ".", "/*", "*/", "\0", "\r\n", "\u{feff}", "é", "\n# ", "\n- ",
    "{{ end }}", "{{ else }}", "{{ break }}", "{{ else with $ }}", "{{ range $k, $v := . }}",
];

/// These mostly leave a template that parses, which gets further.
#[rustfmt::skip]
const OPERANDS: &[&str] = &[
    ".", "$", "nil", "\"\"", "\"é\"", "\"%s%!%\"", "0", "-1", "1e308", "9223372036854775807", "4000000000", "'x'", "true", ".Values",
    "$.Values.a.b", ".Files", ".Subcharts", "(list)", "(dict)", "(dict \"a\")", "(list $ $)", "(until 99999999)", "(set $ \"self\" $)",
    "(merge $ $)", "(toYaml $)", "(tpl \"{{ tpl . $ }}\" $)", "(include $.Template.Name $)", "(index $)",
];

#[rustfmt::skip]
const FUNCTIONS: &[&str] = &[
    "and", "or", "not", "eq", "ne", "lt", "gt", "len", "index", "get", "dig", "hasKey", "set", "unset", "dict", "list", "append", "concat",
    "merge", "mergeOverwrite", "omit", "pick", "pluck", "keys", "first", "last", "default", "coalesce", "ternary", "empty", "required",
    "fail", "include", "tpl", "printf", "print", "indent", "nindent", "repeat", "trunc", "replace", "splitList", "join", "toYaml",
    "fromYaml", "kindIs", "typeOf", "semverCompare", "int", "add", "until", "deepCopy",
];

fn mutate(text: &str, random: &mut Rng) -> String {
    let mut text = text.to_owned();
    for _ in 0..random.usize(1..4) {
        let from = text.floor_char_boundary(random.usize(..=text.len()));
        let to = text.floor_char_boundary(from + random.usize(..60));
        let actions = regex::regex!(r"\{\{[^{}]*\}\}").find_iter(&text);
        let actions = Vec::from_iter(actions.map(|it| it.range()));
        let action = random.choice(actions).unwrap_or(from..to);
        let words = regex::regex!(r#"\$?\.[\w.]*|"[^"]*"|\b\d+"#).find_iter(&text[action.clone()]);
        let words =
            Vec::from_iter(words.map(|it| action.start + it.start()..action.start + it.end()));
        let word = random.choice(words).unwrap_or(from..from);
        let (range, new) = match random.u8(..10) {
            0 => (from..to, String::new()),
            1 => (from..from, random.choice(SCRAPS).unwrap().to_string()),
            2 => (from..from, text[action].repeat(random.usize(1..4))),
            3 => (action, String::new()),
            4 | 5 => (word, random.choice(OPERANDS).unwrap().to_string()),
            _ => {
                let mut words = Vec::from_iter(
                    (0..random.usize(..4)).map(|_| *random.choice(OPERANDS).unwrap()),
                );
                words.insert(random.usize(..=words.len()), &text[word.clone()]);
                (
                    word,
                    format!(
                        "({} {})",
                        random.choice(FUNCTIONS).unwrap(),
                        words.join(" ")
                    ),
                )
            }
        };
        text.replace_range(range, &new);
    }
    text
}

#[derive(Clone)]
struct Input {
    files: BTreeMap<String, Vec<u8>>,
    given: Value,
}

impl Input {
    /// One template with all helpers, since a whole chart is slow to read. One of these files is damaged.
    fn from(seed: &Charts, random: &mut Rng) -> Option<Self> {
        let (run, helpers): (Vec<_>, Vec<_>) = seed.templates.iter().partition(|it| it.is_run());
        let (template, helper) = (random.choice(run)?, random.choice(&helpers));
        let damaged = match (random.u8(..16), helper) {
            (0, _) => VALUES,
            (1..5, Some(helper)) => &helper.path,
            _ => &template.path,
        };
        let mut files = seed.files.clone();
        files.retain(|path, _| {
            path.ends_with("Chart.yaml")
                || *path == template.path
                || helpers.iter().any(|it| it.path == *path)
        });
        files.insert(damaged.into(), mutate(&seed.text(damaged), random).into());
        let given = if damaged == VALUES {
            json!({})
        } else {
            seed.defaults.clone()
        };
        Some(Self { files, given })
    }

    /// Returns whether all of it parsed.
    fn assert_is_planned(self) -> bool {
        let model = Model::new(Charts::of(self.files), self.given, KUBERNETES);
        assert!(model.reading.files.values().all(|it| it.steps <= MAX_STEPS));
        let (solver, turns) = (Solver::new(&model), Cell::new(0));
        let probes = probes(&solver, || {
            turns.replace(turns.get() + 1) % KEYS_TO_PLAN < KEYS_TO_PLAN - 1
        });
        let count = probes.len();
        let packs = pack(&solver, probes, Some(8));
        assert_eq!(packs.iter().map(|it| it.probes.len()).sum::<usize>(), count);
        model
            .programs
            .files
            .iter()
            .flatten()
            .for_each(assert_prints_what_parses);
        model.programs.files.iter().all(Result::is_ok)
    }

    fn save(&self, folder: &Path) {
        let _ = fs::remove_dir_all(folder);
        let given = ("given.json".to_owned(), self.given.to_string().into_bytes());
        for (path, content) in self.files.iter().chain([(&given.0, &given.1)]) {
            fs::create_dir_all(folder.join(path).parent().unwrap()).unwrap();
            fs::write(folder.join(path), content).unwrap();
        }
    }
}

fn generated(seed: u64) -> Charts {
    let Generated {
        values, template, ..
    } = Generated::new(seed);
    charts(&[(VALUES, &values), ("templates/all.yaml", &template)])
}

#[test]
fn a_damaged_chart_is_read_and_planned_within_the_limits() {
    let is_parsed = |seed: &u64| {
        let input = Input::from(&generated(*seed), &mut Rng::with_seed(*seed)).unwrap();
        let text = String::from_utf8_lossy(&input.files["templates/all.yaml"]).into_owned();
        let outcome = catch_unwind(AssertUnwindSafe(|| input.assert_is_planned()));
        outcome.unwrap_or_else(|_| panic!("seed {seed}:\n{text}"))
    };
    // Both the parser's refusals and the reader get their share.
    let parsed = (0..400).filter(is_parsed).count();
    assert!((100..380).contains(&parsed), "{parsed}");
}

/// The input at work is in `last`, since a stack overflow or a hang leaves no time to save it.
#[test]
#[ignore = "takes FUZZ_SECONDS: `just fuzz`"]
fn fuzz() {
    let number =
        |name, default| env::var(name).map_or(default, |it| it.parse::<u64>().expect(name));
    let (limit, mut random) = (
        Duration::from_secs(number("FUZZ_SECONDS", 10)),
        Rng::with_seed(number("FUZZ_SEED", 1)),
    );
    let folders = env::var_os("FUZZ_CHARTS").unwrap_or_default();
    let folders = env::split_paths(&folders).filter(|it| *it != PathBuf::new());
    let files = folders
        .flat_map(|it| walkdir::WalkDir::new(it).sort_by_file_name())
        .map(Result::unwrap);
    let seeds = Vec::from_iter(
        files
            .filter(|it| it.file_name() == "Chart.yaml")
            .map(|it| it.path().with_file_name("")),
    );
    let out = tempfile::Builder::new()
        .prefix("fuzz-")
        .tempdir()
        .unwrap()
        .keep();
    println!(
        "{} charts as seeds. Inputs are kept in {}.",
        seeds.len(),
        out.display()
    );
    let (started, mut slowest) = (Instant::now(), Duration::ZERO);
    let (mut inputs, mut parsed, mut failed) = (0, 0, 0);
    while started.elapsed() < limit {
        let seed = match random.choice(&seeds).filter(|_| random.bool()) {
            Some(folder) => Charts::load(folder).unwrap(),
            None => generated(random.u64(..)),
        };
        for input in (0..INPUTS_FOR_A_SEED).filter_map(|_| Input::from(&seed, &mut random)) {
            input.save(&out.join("last"));
            let (began, copy) = (Instant::now(), input.clone());
            match catch_unwind(AssertUnwindSafe(|| copy.assert_is_planned())) {
                Ok(is_parsed) => parsed += usize::from(is_parsed),
                Err(_) => {
                    failed += 1;
                    input.save(&out.join(format!("failed-{failed}")));
                }
            }
            if began.elapsed() > slowest {
                slowest = began.elapsed();
                input.save(&out.join("slowest"));
            }
            inputs += 1;
        }
    }
    println!("{inputs} inputs, of which {parsed} parsed. The slowest took {slowest:.1?}.");
    assert_eq!(failed, 0, "see {}", out.display());
    fs::remove_dir_all(out.join("last")).unwrap();
}
