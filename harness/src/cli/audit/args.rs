//! The flags of `kindwalk audit`.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::time::Duration;

use clap::ArgGroup;
use clap::builder::NonEmptyStringValueParser;

use crate::audit::{Audit, Deployment, Servers, Stage, Stages, Version, source};
use crate::kube::custom::ReadyCheck;
use crate::record::Via;
use crate::scenario::{Access, ArgoCd, HelmFlag, Repository, Source};
use crate::suite::{Failure, Options};

const REPOSITORY: &str = "A repository of charts or releases";
const PRIVATE: &str = "Private sources";

const AFTER_HELP: &str = "\
It installs each --with, and explores a chart's options. Then it installs --from, applies --objects and applies --from again. With --to, it upgrades, compares the result with a fresh install and applies it again. It runs the chart's tests and restarts the pods; with --to, it rolls back and upgrades once more. It exercises the operator of --objects. Then it deletes the package, installs it over what is left, and deletes it again. A stage that fails does not stop those that can still run.

SRC is a chart (folder, .tgz, archive URL, oci://..., or NAME@VERSION with --repo), a kustomization, or manifests (file, folder or URL). NAME@last:3 is the newest release of each of the last three minor versions. SRC may also be a helmfile, or Flux HelmReleases or Argo CD Applications (file or folder): each release then gets a walk, with its own values and route.

With --changed-since, it audits each changed chart from its version at the merge base, once for each of its ci/*-values.yaml. It upgrades each changed release in the same way, on top of what that needs.

Examples:
  kindwalk audit --changed-since origin/main charts --accept kindwalk-accept.yaml
  kindwalk audit --from-ref v1.4.0 --to ./chart
  kindwalk audit --from ./chart
  kindwalk audit --from ./chart --via argocd --via flux
  kindwalk audit --changed-since origin/main helmfile.yaml
  kindwalk audit --repo https://charts.example.org --from widgets@last:3 --to ./chart
  kindwalk audit --from ./chart --only options
  kindwalk audit --repo https://charts.example.org --from widgets@1.4.0 --to ./chart
  kindwalk audit --from old --to new --with ../issuer --set tls.enabled=true --workers 2
  kindwalk audit --from old --to new --objects config/samples --skip fresh,reinstall
  kindwalk audit --from ./chart --objects site.yaml --only reconcile --budget 10m
  kindwalk audit --from old --to new --seed ./write.sh --verify ./read.sh
  kindwalk audit --from v1.yaml --to v2.yaml --namespace widgets --print-scenario";

#[derive(clap::Args)]
#[command(after_help = AFTER_HELP, mut_arg("set", as_helm_value))]
#[command(group(ArgGroup::new("old").args(["from", "from_ref"])))]
#[command(group(ArgGroup::new("one").args(["from", "from_ref", "to", "from_values"]).multiple(true).conflicts_with("many")))]
#[command(group(ArgGroup::new("many").args(["changed_since", "folders", "all", "exclude", "config"]).multiple(true)))]
pub struct Args {
    /// The chart, kustomization, manifests or releases to install; several make a walk each
    #[arg(long, value_name = "SRC", value_parser = NonEmptyStringValueParser::new())]
    pub from: Vec<String>,
    /// In place of --from, install the path of --to as it is at this Git ref
    #[arg(long, value_name = "REF", requires = "to", value_parser = NonEmptyStringValueParser::new())]
    pub from_ref: Option<String>,
    /// The version to upgrade to
    #[arg(long, value_name = "SRC", requires = "old", value_parser = NonEmptyStringValueParser::new())]
    pub to: Option<String>,
    /// The chart repository in which to find NAME or NAME@VERSION; write a folder as ./NAME
    #[arg(long, value_name = "URL")]
    pub repo: Option<String>,
    /// The namespace to install in [default: default]
    #[arg(long, short, value_name = "NAME")]
    namespace: Option<String>,
    /// The release's name [default: the name of --from, without its version]
    #[arg(long, value_name = "NAME")]
    release: Option<String>,
    /// A file of Helm values, for both charts; later files win
    #[arg(long, short = 'f', value_name = "FILE")]
    values: Vec<PathBuf>,
    /// A file of Helm values for --from alone, on top of --values
    #[arg(long, value_name = "FILE", requires = "old")]
    pub from_values: Vec<PathBuf>,
    /// A file of Helm values for --to alone, on top of --values
    #[arg(long, value_name = "FILE", requires = "to")]
    pub to_values: Vec<PathBuf>,
    /// A prerequisite, such as another project's CRDs, to install first in the same namespace
    #[arg(long, value_name = "SRC", value_parser = NonEmptyStringValueParser::new())]
    with: Vec<String>,
    /// The number of worker nodes; with any, pods no longer run on the control plane
    #[arg(long, value_name = "N", default_value_t = 0)]
    workers: usize,
    /// A user's own objects, to take through the upgrade: a file, a folder or a kustomization
    #[arg(long, value_name = "PATH", value_parser = NonEmptyStringValueParser::new())]
    objects: Vec<String>,
    /// When one of --objects is ready, such as condition=Ready or status.phase=Running [default: learnt from how it settles]
    #[arg(long, value_name = "CHECK", requires = "objects")]
    ready: Option<ReadyCheck>,
    /// A bash command that writes data, once, after the install
    #[arg(long, value_name = "COMMAND", value_parser = NonEmptyStringValueParser::new())]
    seed: Option<String>,
    /// A bash command that fails unless the data is there; it runs after each later stage that should keep it
    #[arg(long, value_name = "COMMAND", value_parser = NonEmptyStringValueParser::new())]
    verify: Option<String>,
    /// An image to load into the nodes, such as one that the operator runs for its users
    #[arg(long, value_name = "IMAGE")]
    load_image: Vec<String>,
    /// The kind image for every node
    #[arg(long, value_name = "IMAGE")]
    node_image: Option<String>,
    /// Leave out these stages
    #[arg(long, value_name = "STAGE,...", value_delimiter = ',')]
    skip: Vec<Stage>,
    /// Run just these stages, with the steps that they need; `options` alone installs no release
    #[arg(
        long,
        value_name = "STAGE,...",
        value_delimiter = ',',
        conflicts_with = "skip"
    )]
    only: Vec<Stage>,
    /// How much each stage that searches tries, as the time that it may take [default: 60s for `options`, 3m for `reconcile`]
    #[arg(long, value_name = "DURATION", value_parser = budget)]
    budget: Option<Duration>,
    /// helm; kubectl, to render and apply; or argocd or flux, to follow those tools' rules. Several make a walk each [default: helm for charts]
    #[arg(long, value_name = "ROUTE", value_delimiter = ',', value_parser = route)]
    pub via: Vec<Via>,
    /// A sync option of the application, for the route argocd, such as ServerSideApply=true
    #[arg(long, value_name = "NAME=VALUE", value_parser = ArgoCd::check_sync_option)]
    sync_option: Vec<String>,
    /// The environment of a helmfile
    #[arg(long, value_name = "NAME")]
    pub environment: Option<String>,
    /// How long each step's action may take [default: 5m]
    #[arg(long, value_name = "DURATION")]
    timeout: Option<String>,
    /// Print the audit as a scenario, with absolute paths, and run nothing
    #[arg(long)]
    pub print_scenario: bool,
    /// More flags for Helm, in one argument that is split at spaces; each goes to the commands that know it
    #[arg(long, value_name = "FLAGS", allow_hyphen_values = true)]
    helm_args: Vec<String>,
    /// Audit each chart or release that differs from the merge base with REF [default: ct.yaml's target branch, else origin/main]
    #[arg(long, value_name = "REF", help_heading = REPOSITORY, value_parser = NonEmptyStringValueParser::new())]
    pub changed_since: Option<Option<String>>,
    /// Charts, folders with charts up to four levels down, or files and folders with releases [default: those of ct.yaml, else charts, else here]
    #[arg(value_name = "PATH", help_heading = REPOSITORY)]
    pub folders: Vec<PathBuf>,
    /// Audit every chart and release; one that did not change has no upgrade
    #[arg(long, help_heading = REPOSITORY)]
    pub all: bool,
    /// Skip these charts, each by its folder's name or path, or these releases, by name
    #[arg(long, value_name = "CHART,...", value_delimiter = ',', help_heading = REPOSITORY)]
    pub exclude: Vec<String>,
    /// chart-testing's settings [default: ct.yaml, here or in .ct or .github]
    #[arg(long, value_name = "FILE", help_heading = REPOSITORY)]
    pub config: Option<PathBuf>,
    /// The registry speaks HTTP, not HTTPS
    #[arg(long, help_heading = PRIVATE)]
    plain_http: bool,
    /// The environment variable that holds the user's name
    #[arg(long, value_name = "NAME", requires = "password_env", help_heading = PRIVATE)]
    username_env: Option<String>,
    /// The environment variable that holds the password or token
    #[arg(long, value_name = "NAME", requires = "username_env", help_heading = PRIVATE)]
    password_env: Option<String>,
    /// A server that may get the login [default: that of --from or --to]
    #[arg(long, value_name = "URL", value_parser = server_url, help_heading = PRIVATE)]
    login_for: Vec<String>,
    /// The CA certificate with which to verify the server
    #[arg(long, value_name = "FILE", help_heading = PRIVATE)]
    ca_file: Option<PathBuf>,
    #[command(flatten)]
    pub options: Options,
}

impl Args {
    pub(super) fn detect(&self, text: &str) -> Result<Source, Failure> {
        source::detect(text, self.repo.as_deref()).map_err(Failure::input)
    }

    /// For audits of releases, whose files say all this.
    pub(super) fn refuse_flags_of_one_package(&self) -> Result<(), Failure> {
        let flags = [
            ("--namespace", self.namespace.is_some()),
            ("--release", self.release.is_some()),
            ("--repo", self.repo.is_some() && self.with.is_empty()),
            ("--from-values", !self.from_values.is_empty()),
            ("--to-values", !self.to_values.is_empty()),
        ];
        if let Some((flag, _)) = flags.into_iter().find(|(_, is_given)| *is_given) {
            return Err(Failure::input(format!(
                "{flag} is for one package, and each release has its own"
            )));
        }
        // Else each release's server would get the login.
        match self.username_env.is_some() && self.login_for.is_empty() {
            true => Err(Failure::input(
                "releases may come from many servers, so say which the login is for, with --login-for URL",
            )),
            false => Ok(()),
        }
    }

    pub(super) fn check_sync_options(&self, audits: &[Audit]) -> Result<(), Failure> {
        let is_synced = |it: &Audit| it.via().rules().tracks_objects;
        match self.sync_option.is_empty() || audits.is_empty() || audits.iter().any(is_synced) {
            true => Ok(()),
            false => Err(Failure::input("--sync-option needs --via argocd")),
        }
    }

    /// Makes the audit of a source by itself, with all that the flags say of any audit.
    pub(super) fn audits(&self) -> Result<impl Fn(Source) -> Audit, Failure> {
        let overrides = self.options.selection.overrides();
        let with = self.with.iter().map(|it| self.detect(it));
        let objects = self.objects.iter().map(|it| source::detect(it, None));
        let stages = Stages {
            with: with.collect::<Result<_, _>>()?,
            objects: objects.collect::<Result<_, _>>().map_err(Failure::input)?,
            ready: self.ready.clone(),
            seed: self.seed.clone(),
            verify: self.verify.clone(),
            skip: self.skip.clone(),
            only: self.only.clone(),
            budget: self.budget,
            timeout: self.timeout.clone(),
            ..Stages::default()
        };
        let ca_file = self.ca_file.as_deref().map(source::real_path).transpose();
        let servers = Servers {
            access: Access {
                plain_http: self.plain_http,
                username_env: self.username_env.clone(),
                password_env: self.password_env.clone(),
                ca_file: ca_file.map_err(Failure::input)?,
            },
            login_for: self.login_for.clone(),
            repositories: Vec::new(),
            variables: Vec::new(),
        };
        let set = overrides.set.iter();
        let deployment = Deployment {
            release: self.release.clone(),
            namespace: self.namespace.clone(),
            via: None,
            sync_options: self.sync_option.clone(),
            values_files: self.values.clone(),
            set: set.map(|(key, value)| format!("{key}={value}")).collect(),
            helm_args: HelmFlag::split(&self.helm_args.join(" ")),
        };
        Ok(move |from: Source| Audit {
            name: source::name(&from),
            title: source::name(&from),
            from: Version::of(from),
            to: None,
            fallback_values: None,
            row: String::new(),
            prerequisites: Vec::new(),
            unfollowed: Vec::new(),
            is_walkable: true,
            secrets: BTreeSet::new(),
            deployment: deployment.clone(),
            servers: servers.clone(),
            stages: stages.clone(),
            workers: self.workers,
            images: self.load_image.clone(),
            node_image: self.node_image.clone(),
            kubernetes: overrides.kubernetes.clone(),
        })
    }
}

/// An audit has no vars, so `--set` means what it does to Helm.
fn as_helm_value(arg: clap::Arg) -> clap::Arg {
    let help = "A Helm value for both charts, as Helm takes it; it wins over the files";
    arg.help(help).help_heading(None).env(None)
}

fn server_url(text: &str) -> Result<String, &'static str> {
    let advice =
        "write the server as Chart.yaml does, such as oci://ghcr.io or https://charts.example.org";
    Repository::is_url(text).then(|| text.into()).ok_or(advice)
}

fn budget(text: &str) -> Result<Duration, &'static str> {
    let length = humantime::parse_duration(text).ok();
    (length.filter(|it| !it.is_zero())).ok_or("write a duration above zero, such as `20s` or `2m`")
}

fn route(text: &str) -> Result<Via, String> {
    let route = Via::ALL.into_iter().find(|route| route.to_string() == text);
    let names = Via::ALL.map(|route| route.to_string()).join(", ");
    route.ok_or_else(|| format!("`{text}` is not a route; use one of {names}"))
}
