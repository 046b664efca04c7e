//! `kindwalk audit`.

use std::path::{Path, PathBuf};

use clap::builder::NonEmptyStringValueParser;

use super::paths::plans;
use super::run::{prepare, walk_all};
use crate::audit::{Audit, Stage, source};
use crate::model::{Severity, Via};
use crate::scenario::{Source, from_text};
use crate::suite::{Console, ExitStatus, FailOn, Failure, Options};

const AFTER_HELP: &str = "\
It installs each --with and then FROM, applies --objects and applies FROM again. With --to, it upgrades, compares the result with a fresh install and applies it again. It runs the chart's tests and restarts the pods; with --to, it rolls back and upgrades once more. Then it deletes the package, installs it over what is left, and deletes it again. A stage that fails does not stop those that can still run.

SRC is a chart (folder, .tgz, archive URL, oci://..., or NAME@VERSION with --repo), a kustomization, or manifests (file, folder or URL).

Examples:
  kindwalk audit --from ./chart
  kindwalk audit --repo https://charts.example.org --from widgets@1.4.0 --to ./chart
  kindwalk audit --from old --to new --with ../issuer --set tls.enabled=true --workers 2
  kindwalk audit --from old --to new --objects config/samples --skip fresh,reinstall
  kindwalk audit --from v1.yaml --to v2.yaml --namespace widgets --print-scenario";

#[derive(clap::Args)]
#[command(after_help = AFTER_HELP, mut_arg("set", as_helm_value))]
pub struct Args {
    /// The package to install
    #[arg(long, value_name = "SRC", value_parser = NonEmptyStringValueParser::new())]
    from: String,
    /// The package to upgrade to
    #[arg(long, value_name = "SRC", value_parser = NonEmptyStringValueParser::new())]
    to: Option<String>,
    /// The chart repository of a NAME@VERSION
    #[arg(long, value_name = "URL")]
    repo: Option<String>,
    /// The namespace to install in [default: default]
    #[arg(long, short, value_name = "NAME")]
    namespace: Option<String>,
    /// The release's name [default: the package's name]
    #[arg(long, value_name = "NAME")]
    release: Option<String>,
    /// A file of Helm values, for both charts; later files win
    #[arg(long, short = 'f', value_name = "FILE")]
    values: Vec<PathBuf>,
    /// A file of Helm values for FROM alone, on top of --values
    #[arg(long, value_name = "FILE")]
    from_values: Vec<PathBuf>,
    /// The same for --to
    #[arg(long, value_name = "FILE", requires = "to")]
    to_values: Vec<PathBuf>,
    /// A package that it needs, to install first in the same namespace
    #[arg(long, value_name = "SRC", value_parser = NonEmptyStringValueParser::new())]
    with: Vec<String>,
    /// Worker nodes; with any, pods no longer run on the control plane's
    #[arg(long, value_name = "N", default_value_t = 0)]
    workers: usize,
    /// Objects that users keep in the cluster: a file, a folder or a kustomization
    #[arg(long, value_name = "PATH", value_parser = NonEmptyStringValueParser::new())]
    objects: Vec<String>,
    /// Leave out these stages
    #[arg(long, value_name = "STAGE,...", value_delimiter = ',')]
    skip: Vec<Stage>,
    /// helm, or kubectl to render and apply [default: helm for charts]
    #[arg(long, value_name = "ROUTE", value_parser = route)]
    via: Option<Via>,
    /// How long each step's action may take [default: 5m]
    #[arg(long, value_name = "DURATION")]
    timeout: Option<String>,
    /// Print the scenario and run nothing
    #[arg(long)]
    print_scenario: bool,
    #[command(flatten)]
    options: Options,
}

pub fn run(args: Args, console: &Console) -> Result<ExitStatus, Failure> {
    let mut options = args.options;
    options.fail_on.get_or_insert(FailOn(Some(Severity::Error)));
    let mut overrides = options.selection.overrides();
    let set = overrides
        .set
        .drain(..)
        .map(|(key, value)| format!("{key}={value}"));
    let detect = |text: &str| source::detect(text, args.repo.as_deref()).map_err(Failure::input);
    let audit = Audit {
        from: detect(&args.from)?,
        to: args.to.as_deref().map(detect).transpose()?,
        release: args.release,
        namespace: args.namespace,
        with: args
            .with
            .iter()
            .map(|text| detect(text))
            .collect::<Result<_, _>>()?,
        values: args.values,
        from_values: args.from_values,
        to_values: args.to_values,
        set: set.collect(),
        workers: args.workers,
        via: args.via,
        timeout: args.timeout,
        objects: args
            .objects
            .iter()
            .map(|text| source::detect(text, None).map_err(Failure::input))
            .collect::<Result<_, _>>()?,
        skip: args.skip,
        kubernetes: overrides.kubernetes.clone(),
    };
    let is_from_repo =
        |source: &Source| matches!(source, Source::Chart(c) if c.reference().repo.is_some());
    if args.repo.is_some()
        && !audit
            .to
            .iter()
            .chain([&audit.from])
            .chain(&audit.with)
            .any(is_from_repo)
    {
        return Err(Failure::input(
            "--repo needs a source that reads NAME or NAME@VERSION",
        ));
    }
    let text = audit.scenario().and_then(|scenario| scenario.to_yaml());
    let text = text.map_err(Failure::input)?;
    // A line number would point into text that the user has not seen.
    let planned = from_text(&text, &audit.stem(), Path::new("."), &overrides)
        .map_err(|error| Failure::input(error.message))?;
    if args.print_scenario {
        console
            .say("# `kindwalk run FILE --fail-on error` fails on the same findings as the audit.");
        console.say(text.trim_end());
        return Ok(ExitStatus::Passed);
    }
    let plans = plans(options.selection.among(planned)?);
    let mut batch = prepare(&plans, &options, console)?;
    batch.config.loads_present_images = true;
    Ok(walk_all(&plans, batch))
}

/// An audit has no vars, so `--set` means what it does to Helm.
fn as_helm_value(arg: clap::Arg) -> clap::Arg {
    let help = "A Helm value for both charts, as Helm takes it; it wins over the files";
    arg.help(help).help_heading(None).env(None)
}

fn route(text: &str) -> Result<Via, String> {
    let route = Via::ALL.into_iter().find(|route| route.to_string() == text);
    let names = Via::ALL.map(|route| route.to_string()).join(" or ");
    route.ok_or_else(|| format!("`{text}` is not a route; use {names}"))
}
