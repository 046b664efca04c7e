//! The renders for one cluster: one for each package, set of values and mode.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::{LiveRender, Result};
use crate::package::{RenderMode, Rendered};
use crate::record::Event;

#[derive(Default)]
pub struct RenderCache {
    /// The most recently used is last.
    entries: Vec<(RenderMode, Arc<Rendered>)>,
    /// The keys of the packages that the record describes already.
    recorded: BTreeSet<String>,
}

impl RenderCache {
    pub fn for_new_cluster(&self) -> Self {
        let (entries, recorded) = (Vec::new(), self.recorded.clone());
        Self { entries, recorded }
    }

    pub fn latest_first(&self) -> impl Iterator<Item = &Arc<Rendered>> {
        self.entries.iter().rev().map(|(_, rendered)| rendered)
    }

    pub async fn get(&mut self, render: LiveRender<'_>) -> Result<Arc<Rendered>> {
        let (input, mode) = (&render.input, render.mode);
        let is_alike = |other: &Rendered| other.key == input.key && other.values == *input.values;
        let is_same = |(its_mode, other): &(_, Arc<_>)| *its_mode == mode && is_alike(other);
        let rendered = if let Some(position) = self.entries.iter().position(is_same) {
            let earlier = self.entries.remove(position).1;
            match render.renders_anew() {
                true => render.again(&earlier).await?,
                false => earlier,
            }
        } else if let Some((_, other)) = self.entries.iter().find(|(_, other)| is_alike(other)) {
            render.again(other).await?
        } else {
            let (rendered, info) = render.first().await?;
            if self.recorded.insert(input.key.to_owned()) {
                render.ctx.recorder().emit(Event::Package(info));
            }
            Arc::new(rendered)
        };
        // A partial render is not kept, so that a later step tries again.
        if !rendered.is_partial {
            self.entries.push((mode, rendered.clone()));
        }
        Ok(rendered)
    }
}
