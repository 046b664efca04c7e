//! `packages`: where each comes from, and how it is installed.

use std::collections::BTreeMap;
use std::path::PathBuf;

use indexmap::IndexMap;

use super::access::{Access, Repository, access, repositories};
use super::helm_args::{HelmFlag, helm_args};
use super::kustomize_images::{ImageOverride, image_overrides};
use super::route_settings::{ArgoCd, Flux};
use crate::kube::HookPhase;
use crate::manifest::chart::CHART_FILE;
use crate::record::Via;
use crate::scenario::context::PackageSummary;
use crate::scenario::define::*;
use crate::scenario::paths::*;
use crate::scenario::values::*;
use crate::yaml::Yaml;

const DEFAULT_NAMESPACE: &str = "default";

define! {
    pub struct Package {
        source: Source = source(),
        /// Takes a local source as it is at this Git ref. Values and hook files still come from the working tree.
        git_ref: Option<String> = key("ref", text(argument).nullable()).or_default(),
        access: Access = access(),
        /// The names and logins of the repositories that a chart's dependencies come from.
        repositories: Vec<Repository> = key("repositories", repositories()).or_default(),
        /// More arguments for Helm, one to an item. Each flag goes to the Helm commands that know it.
        helm_args: Vec<HelmFlag> = helm_args(),
        /// The checksum of a file, archive or URL. A mismatch stops the walk before anything is applied.
        sha256: Option<String> = key("sha256", text(sha256).nullable()).or_default(),
        /// The release's name, which two versions of one thing share. Default: the chart's name, else the package's.
        release: Option<String> = key("release", text(release).nullable()).or_default(),
        /// The namespace, which two versions share too. It is created if it is missing. Default: `default`.
        namespace: String = key("namespace", text(namespace)).or(DEFAULT_NAMESPACE.into()),
        /// Helm values, on top of `valuesFiles`.
        values: Values = key("values", values()).or_default(),
        /// Files of Helm values.
        values_files: Vec<PathBuf> = key("valuesFiles", file().many()).or_default(),
        /// Helm values as `--set` takes them, such as `[replicas=2]`. They win over all others, a step's too.
        set: Vec<String> = key("set", text(argument).many()).or_default(),
        /// Replaces a kustomization's images, as in `{controller: example/op:dev}`. An unused name fails the step.
        images: Vec<ImageOverride> = key("images", image_overrides()).or_default(),
        /// Hooks in plain files, as in `{pre-upgrade: hook.yaml}`. kubectl runs them, and deletes them on success.
        hook_files: BTreeMap<HookPhase, Vec<PathBuf>> = key("hookFiles", hook_files()).or_default(),
        /// Whether Helm installs it, kubectl applies its render, or both follow the rules of Argo CD or Flux. Default: `helm` for a chart, else `kubectl`.
        via: Via = key("via", choice("route", Via::ALL.into())).or(Via::default_for(true)),
        /// What its Application would say. Only with `via: argocd`.
        argocd: ArgoCd = key("argocd", ArgoCd::keys().in_map("`argocd`")).or_default(),
        /// What its HelmRelease would say. Only with `via: flux`.
        flux: Flux = key("flux", Flux::keys().in_map("`flux`")).or_default(),
        /// It is an earlier release, so a fault that only it has is reported as mended. Default: false.
        is_previous: bool = flag("previous", false),
        /// It is not under test: it raises only `step-refused`, and a value such as `crds.enabled` is turned on. Default: false.
        is_prerequisite: bool = flag("prerequisite", false),
        /// For a prerequisite: turn on no value such as `crds.enabled`. Default: false.
        keeps_its_values: bool = flag("keepValues", false),
        folder: PathBuf = folder(),
    }

    pub enum Source {
        Chart(Chart) = ChartRef::keys().convert(Chart::resolve, |chart| Some(chart.reference())),
        /// Manifests: files, folders (without subfolders) or URLs. Helm's hook annotations work in them.
        Manifests(Vec<Location>) = key("manifests", locations()).required(),
        /// A kustomization's folder or URL.
        Kustomize(Location) = key("kustomize", kustomization()).required(),
        /// A shell command that prints manifests. Use it for any other installer.
        Render(String) = key("render", text(shell)).required(),
    }

    #[derive(Default)]
    pub struct ChartRef {
        /// A Helm chart: a folder, an archive or its URL, an `oci://` reference, or a name in `repo`.
        reference: String = key("chart", text(argument)).required(),
        /// The chart repository's URL. An empty one means none.
        repo: Option<String> = key("repo", text(repo).nullable()).or_default(),
        /// The chart's version. A local chart or an archive's URL ignores it.
        version: Option<String> = key("version", version(argument)).or_default(),
    }
}

#[derive(Clone, Debug)]
pub enum Chart {
    /// A folder or an archive.
    Local(PathBuf),
    /// `oci://…`, an archive's URL, or a name in `repo`.
    Remote(ChartRef),
}

impl ChartRef {
    /// The URL that its server is asked at: the repository's, or else its own.
    pub fn address(&self) -> &str {
        self.repo.as_ref().unwrap_or(&self.reference)
    }

    pub fn is_oci(&self) -> bool {
        scheme(self.address()) == Some("oci")
    }
}

impl Chart {
    fn resolve(chart: ChartRef, fields: &Fields, context: &mut Context) -> Result<Self> {
        let reference = &chart.reference;
        let conflict = |what| format!("`{reference}` is {what}, so `repo` must be empty");
        let local = fields.get("chart", |node| match (scheme(reference), &chart.repo) {
            (None, None) => local_chart(node, context).map(Some),
            (None, _) if reference.starts_with(['.', '/']) => Err(node.error(conflict("a path"))),
            (Some(_), Some(_)) => Err(node.error(conflict("a whole address"))),
            (None | Some("oci" | "http" | "https"), _) => Ok(None),
            (Some(_), None) => Err(node.expected("a path, or an oci, http or https URL")),
        })?;
        Ok(local.flatten().map_or(Self::Remote(chart), Self::Local))
    }

    pub fn reference(&self) -> ChartRef {
        match self {
            Self::Remote(chart) => chart.clone(),
            Self::Local(path) => ChartRef {
                reference: path.display().to_string(),
                ..ChartRef::default()
            },
        }
    }
}

impl Source {
    pub fn is_chart(&self) -> bool {
        matches!(self, Self::Chart(_))
    }

    /// Whether all of it is files on this machine.
    pub fn is_local(&self) -> bool {
        match self {
            Self::Chart(Chart::Local(_)) | Self::Kustomize(Location::Path(_)) => true,
            Self::Manifests(all) => all.iter().all(|it| matches!(it, Location::Path(_))),
            _ => false,
        }
    }
}

impl Package {
    pub fn new(source: Source) -> Self {
        Self {
            via: Via::default_for(source.is_chart()),
            source,
            argocd: ArgoCd::default(),
            flux: Flux::default(),
            git_ref: None,
            access: Access::default(),
            repositories: Vec::new(),
            helm_args: Vec::new(),
            sha256: None,
            release: None,
            namespace: DEFAULT_NAMESPACE.into(),
            values: Values::new(),
            values_files: Vec::new(),
            hook_files: BTreeMap::new(),
            set: Vec::new(),
            images: Vec::new(),
            folder: PathBuf::new(),
            is_previous: false,
            is_prerequisite: false,
            keeps_its_values: false,
        }
    }

    /// Refuses the keys that only a chart has.
    fn validate(&mut self, fields: &Fields, _: &mut Context) -> Result<()> {
        for via in [Via::ArgoCd, Via::Flux]
            .into_iter()
            .filter(|it| *it != self.via)
        {
            fields.refuse(
                &via.to_string(),
                &format!("is only for a package with `via: {via}`"),
            )?;
        }
        if self.git_ref.is_some() && !self.source.is_local() {
            let why = "is only for files in a Git repository on this machine";
            fields.refuse("ref", why)?;
        }
        if !matches!(self.source, Source::Kustomize(_)) {
            let why = "is only for `kustomize`; those to load go under `cluster`";
            fields.refuse("images", why)?;
        }
        let others = ["manifests", "kustomize", "render"];
        let Some(source) = fields.at_most_one("source", &others)? else {
            return Ok(());
        };
        let why = format!("is only for a chart, and this package has `{source}`");
        for key in ["repo", "version"] {
            if fields.get(key, Node::optional)?.flatten().is_some() {
                fields.refuse(key, &why)?;
            }
        }
        if !self.values.is_empty() {
            fields.refuse("values", &why)?;
        }
        if !self.values_files.is_empty() {
            fields.refuse("valuesFiles", &why)?;
        }
        if !self.set.is_empty() {
            fields.refuse("set", &why)?;
        }
        fields.refuse_all(&Access::KEYS, &why)?;
        fields.refuse_all(&["repositories", "helmArgs"], &why)?;
        if !fields.has("via") {
            self.via = Via::default_for(false);
        }
        if self.via.rules().renders_charts {
            return Err(fields.error_at("via", format!("`via: {}` {why}", self.via)));
        }
        Ok(())
    }

    /// Whether its route adds a digest to the chart's version. A chart repository has none to add.
    pub fn gets_digest(&self) -> bool {
        let has_repo =
            matches!(&self.source, Source::Chart(Chart::Remote(it)) if it.repo.is_some());
        self.via.rules().adds_digest && self.flux.digest.unwrap_or(!has_repo)
    }

    fn summary(&self, key: &str) -> PackageSummary {
        let is_chart = self.source.is_chart();
        PackageSummary {
            namespace: self.namespace.clone(),
            release: self.release.clone().or((!is_chart).then(|| key.into())),
            is_chart,
            via: self.via,
        }
    }
}

/// An error in a package names that package and not `packages`, so this is no ordinary `key`.
pub fn packages() -> Keys<IndexMap<String, Package>> {
    let (reader, writer) = (Package::keys().then(Package::validate), Package::keys());
    Keys::new(
        vec![Key::new("packages", vec![map_form(&[reader.schema()])])],
        move |root, context| {
            let mut packages = IndexMap::new();
            for (key, node) in root.get("packages", Node::entries)?.unwrap_or_default() {
                let key = simple_name(key, "package")?;
                let package = reader.read_map(node, &format!("the package `{key}`"), context)?;
                context.packages.insert(key.clone(), package.summary(&key));
                packages.insert(key, package);
            }
            Ok(packages)
        },
        move |packages, root| {
            let all = packages.iter();
            let all = all.map(|(key, package)| (key.as_str().into(), writer.write_map(package)));
            root.insert("packages".into(), Yaml::Mapping(all.collect()));
        },
    )
}

/// At a `ref`, a path need not exist in the working tree.
fn source() -> Keys<Source> {
    let Keys { list, read, write } = one_of("source", Source::variants());
    let read = move |fields: &Fields, context: &mut Context| {
        let checks_paths = context.check_paths;
        context.check_paths &= fields.get("ref", Node::optional)?.flatten().is_none();
        let source = read(fields, context);
        context.check_paths = checks_paths;
        source
    };
    Keys::new(list, read, write)
}

fn local_chart(node: &Node, context: &mut Context) -> Result<PathBuf> {
    let path = read_path_with_hint(node, context, ", and a chart in a repository needs `repo`")?;
    if context.check_paths && path.is_dir() && !path.join(CHART_FILE).exists() {
        return Err(node.error(format!("`{}` has no Chart.yaml", node.text()?)));
    }
    Ok(path)
}

fn repo(node: &Node) -> Result<String> {
    if scheme(node.text()?) == Some("oci") {
        return Err(node.error("an OCI chart has no `repo`; write `chart: oci://HOST/PATH/NAME`"));
    }
    valid(node, "the repository's URL", |url| scheme(url).is_some())
}

fn sha256(node: &Node) -> Result<String> {
    let text = node.text()?;
    let digits = text.strip_prefix("sha256:").unwrap_or(text);
    if digits.len() == 64 && digits.chars().all(|c| c.is_ascii_hexdigit()) {
        Ok(digits.to_ascii_lowercase())
    } else {
        Err(node.expected("64 hexadecimal digits"))
    }
}

fn release(node: &Node) -> Result<String> {
    let rule = "53 lower-case letters, digits, `-` and `.`";
    name(node, "release", is_release, rule)
}

fn hook_files() -> Format<BTreeMap<HookPhase, Vec<PathBuf>>> {
    let (phase, paths) = (hook_phase(), path().many());
    Format::new(map_form(&paths.forms), move |node, context| {
        let mut by_phase: BTreeMap<_, Vec<_>> = BTreeMap::new();
        for (key, value) in node.entries()? {
            let files = by_phase.entry((phase.read)(key, context)?).or_default();
            files.extend((paths.read)(value, context)?);
        }
        Ok(by_phase)
    })
}
