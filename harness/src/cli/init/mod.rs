//! `kindwalk init`.

mod scenario;

use std::fs::{self, File};
use std::io::{ErrorKind, Write};
use std::path::{Path, PathBuf};

use crate::audit::source;
use crate::model::listed;
use crate::suite::{Console, ExitStatus, Failure};

const VERSION: &str = env!("CARGO_PKG_VERSION");
const SCENARIOS: &str = "scenarios";
const MAX_DEPTH: usize = 4;
const NOT_SEARCHED: [&str; 3] = ["target", "node_modules", "vendor"];

const AFTER_HELP: &str = "\
Run it at the root of your repository. It overwrites nothing.

Examples:
  kindwalk init
  kindwalk init charts/widgets";

#[derive(clap::Args)]
#[command(after_help = AFTER_HELP)]
pub struct Args {
    /// Your chart, manifests or kustomization [default: the one chart under this folder]
    #[arg(value_name = "SRC")]
    source: Option<String>,
}

pub fn run(args: Args, console: &Console) -> Result<ExitStatus, Failure> {
    let given = args.source.map_or_else(only_chart, Ok)?;
    let source = source::detect(&given, None).map_err(Failure::input)?;
    let (name, folder) = (source::name(&source), Path::new(SCENARIOS));
    let real = fs::create_dir_all(folder).and_then(|()| folder.canonicalize());
    let real = real.map_err(Failure::writing(folder))?;
    let scenario = scenario::text(&name, source, &real).map_err(Failure::input)?;
    let workflow = include_str!("workflow.yml.in").replace("@VERSION@", VERSION);
    let scenario_path = format!("{SCENARIOS}/{name}.yaml");
    for (path, text) in [
        (scenario_path.as_str(), scenario.as_str()),
        (".github/workflows/kindwalk.yml", &workflow),
        ("tests/e2e.rs", include_str!("e2e.rs.in")),
    ] {
        let is_new = create(Path::new(path), text).map_err(Failure::writing(Path::new(path)))?;
        console.say(match is_new {
            true => format!("Wrote {path}"),
            false => format!("Left {path} as it is"),
        });
    }
    console.say(format!("\nNext:\n  kindwalk run {scenario_path}\n"));
    advise(console);
    Ok(ExitStatus::Passed)
}

fn advise(console: &Console) {
    console.prose("Reports go to reports/, which you may want in .gitignore.");
    if Path::new("Chart.yaml").exists() {
        console.prose(
            "Helm packs every file of this folder into the chart, so add scenarios/, reports/, \
             /tests/e2e.rs and .github/ to .helmignore.",
        );
    }
    if !Path::new("Cargo.toml").exists() {
        console.prose("tests/e2e.rs is for a Rust project. If this is not one, delete it.");
    }
    console.say(format!(
        "For `cargo test --test e2e`, Cargo.toml needs:\n\n  \
         [dev-dependencies]\n  kindwalk = \"{VERSION}\"\n\n  \
         [[test]]\n  name = \"e2e\"\n  harness = false"
    ));
}

/// Returns whether the file is new. An existing file is left as it is.
fn create(path: &Path, text: &str) -> std::io::Result<bool> {
    fs::create_dir_all(path.parent().unwrap_or(path))?;
    match File::create_new(path) {
        Err(error) if error.kind() == ErrorKind::AlreadyExists => Ok(false),
        file => file?.write_all(text.as_bytes()).map(|()| true),
    }
}

fn only_chart() -> Result<String, Failure> {
    let mut charts = charts_in(PathBuf::from("."), MAX_DEPTH);
    charts.sort();
    match &charts[..] {
        [only] => Ok(only.display().to_string()),
        [] => Err(Failure::input(
            "there is no Chart.yaml under this folder; name your chart, manifests or \
             kustomization: kindwalk init SRC",
        )),
        several => Err(Failure::input(format!(
            "there are several charts: {}; name one: kindwalk init SRC",
            listed(several.iter().map(|chart| chart.display()), 8)
        ))),
    }
}

/// A chart's own subcharts do not count.
fn charts_in(folder: PathBuf, depth: usize) -> Vec<PathBuf> {
    if folder.join("Chart.yaml").is_file() {
        return vec![folder];
    }
    let entries = folder.read_dir().into_iter().flatten().flatten();
    let searched = entries.filter(|entry| {
        let name = entry.file_name().to_string_lossy().into_owned();
        let is_folder = entry.file_type().is_ok_and(|kind| kind.is_dir());
        depth > 0 && is_folder && !name.starts_with('.') && !NOT_SEARCHED.contains(&&*name)
    });
    let charts = searched.flat_map(|entry| charts_in(entry.path(), depth - 1));
    charts.collect()
}
