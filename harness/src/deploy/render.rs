//! Renders a package for a running cluster, which adds `lookup` and the defaults of CRDs.

use std::sync::Arc;

use futures::FutureExt;
use serde_json::Value;
use sha2::{Digest, Sha256};

use super::{DeployContext, Result};
use crate::api::ApiError;
use crate::kube::PackageCrd;
use crate::manifest::{self, Document, differs_beyond_generated};
use crate::package::render::digest::with_digest;
use crate::package::render::info::describe;
use crate::package::render::show_crds::show_crds;
use crate::package::source::fetch::verify;
use crate::package::{
    self, ChartInput, Fetcher, RenderInput, RenderMode, RenderRequest, Rendered, Renderer,
    learn_chart,
};
use crate::record::{CoverageGap, PackageInfo};
use crate::scenario::Scenario;

pub struct LiveRender<'a> {
    pub input: RenderInput<'a>,
    pub mode: RenderMode,
    /// An `install` of a release that exists.
    pub is_second_install: bool,
    pub scenario: &'a Scenario,
    pub fetcher: &'a Fetcher<'a>,
    pub ctx: &'a DeployContext<'a>,
}

impl LiveRender<'_> {
    /// The package's first render with these values.
    pub async fn first(&self) -> Result<(Rendered, PackageInfo)> {
        let (input, mode, ctx) = (&self.input, self.mode, self.ctx);
        let (chart, renderer) = (self.chart().await?, ctx.renderer().await?);
        let made = match &chart {
            Some(chart) => {
                let request = RenderRequest::new(chart, mode);
                let further = renderer.further(request, true).map(Ok);
                tokio::try_join!(self.chart_documents(&renderer, request), further)
            }
            None => {
                let documents = input.plain_documents(
                    self.scenario,
                    self.fetcher,
                    &ctx.commands,
                    &renderer.cluster,
                );
                documents.await.map(|documents| ((documents, false), None))
            }
        };
        let ((documents, is_partial), further) =
            made.map_err(|it| it.of_package(input.package.is_previous))?;
        let digest = || hex::encode(Sha256::digest(manifest::join(&documents)));
        let sha256 = input.fetched.sha256.clone().unwrap_or_else(digest);
        verify(input.key, input.package, &sha256)?;
        let mut rendered = self.assemble(chart, documents, &renderer).await?;
        rendered.is_partial = is_partial;
        // The further renders are installs. A chart may refuse only upgrades, and on purpose.
        rendered.fails_to_render = rendered.chart.is_some()
            && further.is_none()
            && (is_partial || mode == RenderMode::Upgrade);
        if let Some(further) = further.filter(|_| !is_partial) {
            let variation = further.variation(&rendered.contents, &renderer.cluster.scopes);
            rendered.variation = Some(variation.into());
        }
        if let Some(switch) = input.fetched.crd_switch.clone()
            && rendered.contents.crds.is_empty()
            && !is_partial
        {
            ctx.recorder().emit(CoverageGap::CrdsTurnedOff { switch });
        }
        let (folder, now) = (&self.scenario.folder, ctx.mirror.now());
        let info = describe(input.package, &rendered, sha256, folder, &now);
        Ok((rendered, info))
    }

    /// As its route hands it to Helm.
    async fn chart(&self) -> Result<Option<ChartInput>> {
        let (input, ctx) = (&self.input, self.ctx);
        let mut chart = input.chart(ctx.files)?;
        let version = input
            .fetched
            .chart
            .as_ref()
            .and_then(|it| it.version.as_ref());
        if let Some((chart, version)) = chart
            .as_mut()
            .zip(version)
            .filter(|_| input.package.gets_digest())
        {
            let repacked = with_digest(&chart.path, version, ctx.files, &ctx.commands).await?;
            (chart.path, chart.digest) = (repacked.archive, Some(repacked.digest));
        }
        Ok(chart)
    }

    pub fn renders_anew(&self) -> bool {
        self.input.package.via.rules().renders_anew
    }

    /// Renders a chart that was rendered as `earlier`. Unless the mode makes a difference or the route
    /// renders anew, `earlier` is kept, so that generated passwords and certificates stay the same.
    pub async fn again(&self, earlier: &Arc<Rendered>) -> Result<Arc<Rendered>> {
        let Some(chart) = &earlier.chart else {
            return Ok(earlier.clone());
        };
        let renderer = self.ctx.renderer().await?;
        let request = RenderRequest::new(chart, self.mode);
        let documents = if self.is_optional() || self.is_second_install && !self.renders_anew() {
            self.try_render(&renderer, request).await?
        } else {
            Some(renderer.run(request).await?)
        };
        // On an upgrade many charts insist on a password that only `lookup` could find.
        let Some(mut documents) = documents else {
            let text =
                "The chart does not render for this step, so kindwalk uses its earlier render.";
            self.ctx.recorder().notice(text);
            return Ok(earlier.clone());
        };
        manifest::sort_for_install(&mut documents);
        let old = &earlier.contents.documents;
        let mut is_new = manifest::join(&documents) != manifest::join(old);
        // Newly generated values matter only on a route that applies this render.
        if is_new && !self.is_optional() && !self.renders_anew() {
            let mut repeated = renderer.run(request).await?;
            manifest::sort_for_install(&mut repeated);
            is_new = differs_beyond_generated(old, &documents, &repeated);
        }
        if !is_new {
            return Ok(earlier.clone());
        }
        let rendered = self.assemble(Some(chart.clone()), documents, &renderer);
        Ok(Arc::new(Rendered {
            variation: earlier.variation.clone(),
            ..rendered.await?
        }))
    }

    /// Whether the action can go on without this render.
    fn is_optional(&self) -> bool {
        self.input.package.via.rules().renders_charts
    }

    /// The documents, and whether they are only those of the `crds/` folders.
    async fn chart_documents(
        &self,
        renderer: &Renderer<'_>,
        request: RenderRequest<'_>,
    ) -> package::Result<(Vec<Document>, bool)> {
        let (ctx, chart) = (self.ctx, request.chart);
        learn_chart(chart, &ctx.files.working_dir, ctx.recorder());
        if self.renders_anew() {
            // The deploy then fails for it, and the rules can say why.
            let documents = self.allow_failure(renderer.run(request)).await?;
            let is_partial = documents.is_none();
            return Ok((documents.unwrap_or_default(), is_partial));
        }
        if !self.is_optional() {
            return Ok((renderer.run(request).await?, false));
        }
        if let Some(documents) = self.try_render(renderer, request).await? {
            return Ok((documents, false));
        }
        ctx.recorder().notice(
            "The chart does not render by itself, so kindwalk knows only its crds/ folders. Helm gets it as it is.",
        );
        let crds = show_crds(chart, renderer);
        Ok((self.allow_failure(crds).await?.unwrap_or_default(), true))
    }

    /// `None` if Helm refuses. A chart that is wrong fails in the action too, which then says why.
    async fn try_render(
        &self,
        renderer: &Renderer<'_>,
        request: RenderRequest<'_>,
    ) -> package::Result<Option<Vec<Document>>> {
        let render = |request| self.allow_failure(renderer.run(request));
        match render(request).await? {
            None if self.is_optional() => render(request.with_lookup()).await,
            documents => Ok(documents),
        }
    }

    /// A command that fails here is not the action's, so `output` checks do not read it.
    async fn allow_failure<T>(
        &self,
        work: impl Future<Output = package::Result<T>>,
    ) -> package::Result<Option<T>> {
        let output = &self.ctx.commands.output;
        let length = output.borrow().text.len();
        match work.await {
            Err(error) if error.is_exit() => {
                output.borrow_mut().text.truncate(length);
                Ok(None)
            }
            done => done.map(Some),
        }
    }

    async fn assemble(
        &self,
        chart: Option<ChartInput>,
        documents: Vec<Document>,
        Renderer { cluster, .. }: &Renderer<'_>,
    ) -> Result<Rendered> {
        let (api, recorder) = (self.ctx.mirror.api(), self.ctx.recorder());
        let mut rendered = self.input.assemble(chart, documents, cluster, recorder)?;
        let bodies = rendered.contents.crd_documents().flat_map(Document::value);
        let bodies = Vec::from_iter(bodies);
        let add_defaults = async |(crd, body): (&mut PackageCrd, &Value)| {
            match api.defaulted_spec(body.clone()).await {
                // The real apply will say what is wrong with it.
                Err(ApiError::Refused { .. }) => {}
                spec => *crd = PackageCrd::new(crd.name(), spec?),
            }
            Ok::<_, ApiError>(())
        };
        for (crds, bodies) in rendered.contents.crds.chunks_mut(4).zip(bodies.chunks(4)) {
            futures::future::try_join_all(crds.iter_mut().zip(bodies).map(&add_defaults)).await?;
        }
        Ok(rendered)
    }
}
