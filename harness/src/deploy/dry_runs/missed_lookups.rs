//! What a chart would have taken from the cluster, on a route where `lookup` finds nothing.

use crate::deploy::Deployer;
use crate::kube::{Difference, Id, Segment, differences};
use crate::package::{RenderMode, RenderRequest};

/// Each object with its fields, or with none if only `lookup` brings it.
///
/// A value that the live object has already was only read back, and one that each render makes up has rules of its own.
pub async fn missed_lookups(deployer: &Deployer<'_>) -> Option<Vec<(Id, Vec<String>)>> {
    let Deployer {
        rendered,
        ctx,
        contents,
        ..
    } = deployer;
    let (chart, variation) = (rendered.chart.as_ref()?, rendered.variation.as_ref()?);
    let renderer = ctx.renderer().await.ok()?;
    // As an install, Helm would refuse the objects that exist.
    let request = RenderRequest::new(chart, RenderMode::Upgrade);
    let (blind, seeing) = tokio::try_join!(
        renderer.query(request),
        renderer.query(request.with_lookup())
    )
    .ok()?;
    let now = ctx.mirror.sync().await.ok()?;
    let blind = contents.parse(&blind, &now);
    let mut missed = Vec::new();
    for (id, seeing) in contents.parse(&seeing, &now) {
        let live = now.get(&id);
        let Some(blind) = blind.get(&id) else {
            let may_be_renamed =
                !(variation.generated_names.is_empty() && variation.generated_hooks.is_empty());
            missed.extend((live.is_none() && !may_be_renamed).then_some((id, Vec::new())));
            continue;
        };
        let is_missed = |field: &&Difference| {
            let in_live = live.map(|it| {
                field.path.iter().fold(&it.body, |value, step| match step {
                    Segment::Key(key) => &value[key],
                    Segment::Index(index) => &value[index],
                })
            });
            let is_generated = variation
                .generated
                .iter()
                .any(|it| it.id == id && it.path == field.path());
            field.after.is_some() && in_live != field.after && !is_generated
        };
        let fields = differences(&blind.body, &seeing.body);
        let paths = Vec::from_iter(fields.iter().filter(is_missed).map(Difference::path));
        missed.extend((!paths.is_empty()).then_some((id, paths)));
    }
    Some(missed)
}
