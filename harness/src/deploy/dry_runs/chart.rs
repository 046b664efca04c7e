//! What Helm can tell of a chart after its deploy.

use crate::deploy::DeployContext;
use crate::kube::{Id, differences};
use crate::package::helm::chart_files;
use crate::package::{ChartInput, RenderMode, RenderRequest, Rendered};
use crate::process::Cmd;

const MAX_FILES: usize = 3;

/// The objects that render differently once `lookup` sees the cluster.
pub async fn looked_up(rendered: &Rendered, ctx: &DeployContext<'_>) -> Option<Vec<Id>> {
    let (chart, variation) = (rendered.chart.as_ref()?, rendered.variation.as_ref()?);
    // A chart that makes values up is known not to repeat itself already.
    (variation.generated.is_empty() && variation.generated_names.is_empty()).then_some(())?;
    let (renderer, mode) = (ctx.renderer().await.ok()?, RenderMode::Upgrade);
    let request = RenderRequest::new(&rendered.key, chart, &rendered.installation, mode);
    let both = tokio::join!(
        renderer.query(request),
        renderer.query(request.with_lookup())
    );
    let parse = |documents: Vec<_>| {
        rendered
            .contents
            .parse(&documents, &renderer.cluster.scopes)
    };
    let (plain, seeing) = (parse(both.0.ok()?), parse(both.1.ok()?));
    let differs = |id: &&Id| {
        (seeing.get(id)).is_none_or(|seen| !differences(&plain[*id].body, &seen.body).is_empty())
    };
    let only_seen = seeing.keys().filter(|id| !plain.contains_key(id));
    let ids = plain.keys().filter(differs).chain(only_seen);
    Some(ids.cloned().collect())
}

/// A folder is packed first, since only Helm knows what `.helmignore` leaves out.
pub async fn largest_files(
    chart: &ChartInput,
    ctx: &DeployContext<'_>,
) -> Option<Vec<(String, usize)>> {
    let mut archive = chart.path.clone();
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
