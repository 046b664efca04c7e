//! What Helm can tell of a chart after its deploy.

use std::collections::BTreeSet;

use crate::deploy::Deployer;
use crate::kube::{Id, differences};
use crate::package::helm::chart_files;
use crate::package::{RenderMode, RenderRequest};
use crate::process::Cmd;
use crate::yaml;

const MAX_FILES: usize = 3;

/// The objects that render differently once `lookup` sees the cluster.
pub async fn looked_up(deployer: &Deployer<'_>) -> Option<Vec<Id>> {
    let Deployer { rendered, ctx, .. } = deployer;
    let (chart, variation) = (rendered.chart.as_ref()?, rendered.variation.as_ref()?);
    // A chart that makes values up is known not to repeat itself already.
    (variation.generated.is_empty() && variation.generated_names.is_empty()).then_some(())?;
    let renderer = ctx.renderer().await.ok()?;
    let request = RenderRequest::new(chart, RenderMode::Upgrade);
    let render = async |request| {
        let documents = renderer.query(request).await.ok()?;
        Some(deployer.contents.parse(&documents, &ctx.mirror.now()))
    };
    let (plain, seeing) = tokio::join!(render(request), render(request.with_lookup()));
    let (plain, seeing) = (plain?, seeing?);
    let differs = |id: &&Id| {
        (seeing.get(id)).is_none_or(|seen| !differences(&plain[*id].body, &seen.body).is_empty())
    };
    let only_seen = seeing.keys().filter(|id| !plain.contains_key(id));
    let ids = plain.keys().filter(differs).chain(only_seen);
    Some(ids.cloned().collect())
}

/// Each key that an object has twice, and with no key each object that is rendered twice.
pub fn duplicates(deployer: &Deployer<'_>) -> Vec<(Id, Option<String>)> {
    let (contents, now) = (deployer.contents, deployer.ctx.mirror.now());
    let (mut found, mut seen) = (Vec::new(), BTreeSet::new());
    for document in contents.documents.iter().filter(|it| !it.in_crds_folder) {
        let id = contents.id_of(document, &now);
        let (_, keys) = yaml::parse_noting_duplicates(&document.text).unwrap_or_default();
        found.extend(keys.into_iter().map(|key| (id.clone(), Some(key))));
        found.extend((!seen.insert(id.clone())).then_some((id, None)));
    }
    found
}

/// A folder is packed first, since only Helm knows what `.helmignore` leaves out.
pub async fn largest_files(deployer: &Deployer<'_>) -> Option<Vec<(String, usize)>> {
    let (mut archive, ctx) = (deployer.rendered.chart.as_ref()?.path.clone(), deployer.ctx);
    if archive.is_dir() {
        let folder = ctx.files.path("packed");
        let pack = Cmd::new("helm").arg("package").arg(&archive);
        let pack = pack.arg("--destination").arg(&folder);
        ctx.commands.query(pack).await.ok()?;
        archive = folder.read_dir().ok()?.next()?.ok()?.path();
    }
    let files = chart_files::by_size(&archive).ok()?;
    Some(files.into_iter().take(MAX_FILES).collect())
}
