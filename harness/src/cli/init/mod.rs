//! `kindwalk init`.

mod scenario;
mod workflow;

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::io::{ErrorKind, Write};
use std::path::{Path, PathBuf};

use futures::future::join_all;

use crate::audit::repository::{CtConfig, charts_in};
use crate::audit::source;
use crate::manifest::chart::CHART_FILE;
use crate::package::preflight;
use crate::paths::{normalized, relative};
use crate::platform::Layout;
use crate::scenario::{Chart, Package, Source};
use crate::suite::{Console, ExitStatus, Failure, Machine};
use crate::tools::{DEFAULT_KUBERNETES, PINS_FILE, Pins, Tools};
use crate::wording::listed;
use workflow::{ACCEPT_FILE, Workflow};

const SCENARIOS: &str = "scenarios";
const WORKFLOW_FILE: &str = ".github/workflows/kindwalk.yml";
const RUST_TEST: &str = "tests/e2e.rs";
const NO_ENTRIES: &str = "\
# Known findings, which stay in the report and fail nothing. A failing report shows the entry to paste:
# - {rule: leftover-object, subjects: [configmap/default/known], reason: The guide says to remove it.}
";

const AFTER_HELP: &str = "\
Run it at the root of your repository. It overwrites nothing. Where there are several charts, a ct.yaml, or a team's releases in a helmfile, HelmReleases or Applications, it writes no scenario, only the workflow that audits them.

Examples:
  kindwalk init
  kindwalk init charts/widgets";

#[derive(clap::Args)]
#[command(after_help = AFTER_HELP)]
pub struct Args {
    /// Your chart, manifests, kustomization or releases [default: the releases or charts under this folder]
    #[arg(value_name = "SRC")]
    source: Option<String>,
    /// The Git repository that the workflow takes kindwalk from [default: the one that this was built from]
    #[arg(long, value_name = "URL", value_parser = workflow::repository)]
    repository: Option<String>,
}

pub fn run(args: Args, console: &Console) -> Result<ExitStatus, Failure> {
    let here = std::env::current_dir()
        .map_err(|error| Failure::input(format!("cannot find the working folder: {error}")))?;
    let charts_under = |folder: &Path| {
        let from_here = |chart: &PathBuf| Path::new(".").join(relative(&here, chart));
        BTreeSet::from_iter(charts_in(folder).iter().map(from_here))
    };
    // A folder of charts is taken as if they had been found.
    let folder = args
        .source
        .as_ref()
        .and_then(|it| fs::canonicalize(it).ok());
    let folder = folder.filter(|it| source::only_holds_charts(it));
    let charts = charts_under(folder.as_ref().unwrap_or(&here));
    let has_ct_config = folder.is_none() && CtConfig::find().is_some();
    let searched = args.source.as_deref().unwrap_or(".");
    // A chart's repository may have an example of how to deploy it.
    let is_of_charts = args.source.is_none() && (has_ct_config || Path::new(CHART_FILE).exists());
    let has_releases = !is_of_charts && !Layout::of(&normalized(&here.join(searched))).is_empty();
    let releases = has_releases.then(|| PathBuf::from(searched));
    let given = match (args.source.filter(|_| folder.is_none()), charts.first()) {
        _ if has_releases => None,
        (Some(given), _) => Some(given),
        _ if has_ct_config || charts.len() > 1 => None,
        (None, Some(only)) => Some(only.display().to_string()),
        (None, None) => {
            return Err(Failure::input(
                "there is no Chart.yaml, helmfile, HelmRelease or Application under this folder; name your chart, manifests or \
                 kustomization: kindwalk init SRC",
            ));
        }
    };
    let source = given.map(|it| source::detect(&it, None)).transpose();
    let source = source.map_err(Failure::input)?;
    if let Some(source) = &source {
        preflight(&Package::new(source.clone())).map_err(|why| {
            Failure::input(format!(
                "{why}\nName a chart, Kubernetes manifests or a kustomization."
            ))
        })?;
    }
    let built_from = option_env!("KINDWALK_REPOSITORY").map(str::to_owned);
    let workflow = Workflow {
        repository: args.repository.or(built_from),
        chart_folders: match &source {
            Some(source) => own_chart(source).map(|it| vec![it]),
            None if has_releases => Some(Vec::from_iter(releases)),
            None if has_ct_config => Some(Vec::new()),
            None => Some(workflow::folders_of(&charts)),
        },
        has_scenarios: source.is_some(),
        has_submodules: Path::new(".gitmodules").is_file(),
    };
    let pins = pins_of_this_machine(console)?;
    write(WORKFLOW_FILE, &workflow.text(), console)?;
    write(PINS_FILE, &pins.text(), console)?;
    write(ACCEPT_FILE, NO_ENTRIES, console)?;
    match source {
        Some(source) => {
            write_scenario(source, console)?;
            advise(workflow.repository.as_deref(), console);
        }
        None => console.say(format!(
            "\nNext:\n  kindwalk audit --changed-since origin/main{}\n",
            workflow.folder_arguments()
        )),
    }
    if workflow.repository.is_none() {
        console.prose(
            "This build does not know which Git repository it came from. Before you push the workflow, put that \
             URL in its KINDWALK_REPOSITORY line, or in the GitHub variable of that name.",
        );
    }
    Ok(ExitStatus::Passed)
}

/// The programs that a walk on this machine takes today, so that its user keeps their Helm. The node
/// images here may be home-made, so Kubernetes is a version whose image is published.
fn pins_of_this_machine(console: &Console) -> Result<Pins, Failure> {
    let machine = Machine::start(console)?;
    let tools = Tools::new(machine.home.clone(), true, Pins::default());
    let pin = async |tool| {
        let version = tools.version(tool, DEFAULT_KUBERNETES, &machine.runner);
        (tool, version.await)
    };
    let versions = machine.handle.block_on(join_all(Pins::TOOLS.map(pin)));
    machine.check_signal()?;
    Ok(Pins {
        file: None,
        kindwalk: env!("CARGO_PKG_VERSION").parse().ok(),
        kubernetes: Some(DEFAULT_KUBERNETES),
        tools: versions.into_iter().collect(),
    })
}

/// The folder of a chart that is kept in this repository.
fn own_chart(source: &Source) -> Option<PathBuf> {
    let Source::Chart(Chart::Local(path)) = source else {
        return None;
    };
    let here = Path::new(".").canonicalize().ok()?;
    Some(Path::new(".").join(path.strip_prefix(here).ok()?)).filter(|it| it.is_dir())
}

fn write_scenario(source: Source, console: &Console) -> Result<(), Failure> {
    let (name, folder) = (source::name(&source), Path::new(SCENARIOS));
    let real = fs::create_dir_all(folder).and_then(|()| folder.canonicalize());
    let real = real.map_err(Failure::writing(folder))?;
    let scenario = scenario::text(&name, source, &real).map_err(Failure::input)?;
    let path = format!("{SCENARIOS}/{name}.yaml");
    write(&path, &scenario, console)?;
    if is_rust_package() {
        write(RUST_TEST, include_str!("e2e.rs.in"), console)?;
    }
    console.say(format!("\nNext:\n  kindwalk run {path}\n"));
    Ok(())
}

/// An existing file is left as it is.
fn write(name: &str, text: &str, console: &Console) -> Result<(), Failure> {
    let path = Path::new(name);
    fs::create_dir_all(path.parent().unwrap_or(path)).map_err(Failure::writing(path))?;
    match File::create_new(path).and_then(|mut file| file.write_all(text.as_bytes())) {
        Ok(()) => console.say(format!("Wrote {name}")),
        Err(error) if error.kind() == ErrorKind::AlreadyExists => {
            console.say(format!("Left {name} as it is"));
        }
        Err(error) => return Err(Failure::writing(path)(error)),
    }
    Ok(())
}

fn advise(repository: Option<&str>, console: &Console) {
    console.prose("Reports go to reports/, which you may want in .gitignore.");
    if Path::new(CHART_FILE).exists() {
        let mut files = vec!["scenarios/", "reports/", ACCEPT_FILE, PINS_FILE, ".github/"];
        files.extend(is_rust_package().then_some(RUST_TEST));
        console.prose(&format!(
            "Helm packs every file of this folder into the chart, so add {} to .helmignore.",
            listed(files, usize::MAX)
        ));
    }
    if !is_rust_package() {
        return;
    }
    let origin = repository.unwrap_or("URL");
    console.say(format!(
        "For `cargo test --test e2e`, Cargo.toml needs:\n\n  \
         [dev-dependencies]\n  kindwalk = {{ git = \"{origin}\" }}\n\n  \
         [[test]]\n  name = \"e2e\"\n  harness = false"
    ));
}

/// Cargo builds no tests/ beside the manifest of a workspace alone.
fn is_rust_package() -> bool {
    let manifest = fs::read_to_string("Cargo.toml").unwrap_or_default();
    manifest.lines().any(|line| line.contains("[package]"))
}
