//! Renders configurations of both versions, and has them examined.

use std::collections::HashSet;
use std::sync::Arc;

use super::plan::Pack;
use super::render::{Batches, Helm, Rendering, Target};
use super::request::{ExploreError, Server};
use super::symptom::{Evidence, Referee, Symptom, examine};
use super::values::Configuration;
use crate::kube::{Object, Snapshot};

pub struct Trials<'a> {
    pub helm: &'a Helm,
    pub new: Batches<'a>,
    pub old: Option<Batches<'a>>,
    pub referee: Referee,
    pub ever_made: Snapshot,
    /// The cluster's version, or a guess while there is no cluster.
    pub kubernetes: String,
}

/// A configuration, and the symptom that is looked for if it is only one.
pub type Question<'q> = (&'q Configuration, Option<&'q Symptom>);

impl<'a> Trials<'a> {
    /// The batches have rendered the packs. With no server, only what Helm prints is examined.
    pub fn new(
        new: Batches<'a>,
        old: Option<Batches<'a>>,
        packs: &[Pack],
        server: Option<Server>,
    ) -> Self {
        // Of two objects with one name, the later stays.
        let all = packs.iter().map(|it| new.get(&it.configuration));
        let objects = all.chain([new.base()]).flat_map(Rendering::objects);
        let kubernetes = server
            .as_ref()
            .map_or(&new.target.kubernetes, |it| &it.kubernetes);
        Self {
            ever_made: objects.map(|it| it.1.clone()).collect(),
            kubernetes: kubernetes.clone(),
            referee: server.map(Referee::new).unwrap_or_default(),
            helm: new.helm,
            new,
            old,
        }
    }

    pub fn target(&self) -> &'a Target {
        self.new.target
    }

    pub fn observe(&mut self, questions: &[Question]) -> Result<Vec<Vec<Symptom>>, ExploreError> {
        let plain = Vec::from_iter(questions.iter().filter_map(|it| it.0.without_vendor()));
        self.new
            .render(questions.iter().map(|it| it.0).chain(&plain))?;
        let is_compared = |(configuration, wanted): &&Question| {
            wanted.is_none_or(Symptom::needs_old_version)
                && is_comparable(configuration)
                && self.new.get(configuration).is_whole()
        };
        let compared = HashSet::<_>::from_iter(questions.iter().filter(is_compared).map(|it| it.0));
        if let Some(old) = &mut self.old {
            old.render(
                questions
                    .iter()
                    .map(|it| it.0)
                    .filter(|it| compared.contains(it)),
            )?;
        }
        let objects = questions
            .iter()
            .flat_map(|(it, wanted)| to_ask_about(self.new.get(it), *wanted));
        self.referee.ask(objects, self.helm)?;
        self.helm.spend(questions.len());
        self.helm
            .side_by_side(questions, |(configuration, wanted)| {
                let old = self
                    .old
                    .as_ref()
                    .filter(|_| compared.contains(configuration));
                let evidence = Evidence {
                    plain: configuration.without_vendor().map(|it| self.new.get(&it)),
                    old: old.map(|it| (it.target, it.get(configuration))),
                    ..self.evidence(self.target(), configuration, self.new.get(configuration))
                };
                Ok(examine(evidence, *wanted))
            })
    }

    /// With the package's own values.
    pub fn observe_own(&mut self) -> Result<Vec<Symptom>, ExploreError> {
        Ok(self.observe(&[(&Configuration::default(), None)])?.concat())
    }

    /// For each, the symptom as that configuration shows it.
    pub fn reproduce(
        &mut self,
        all: &[(Configuration, &Symptom)],
    ) -> Result<Vec<Option<Symptom>>, ExploreError> {
        let seen = self.observe(&Vec::from_iter(all.iter().map(|it| (&it.0, Some(it.1)))))?;
        let same = |(seen, (_, wanted)): (Vec<Symptom>, &(_, &Symptom))| {
            let signature = wanted.signature();
            seen.into_iter().find(|it| it.signature() == signature)
        };
        Ok(seen.into_iter().zip(all).map(same).collect())
    }

    /// Of one render alone.
    pub fn evidence<'e>(
        &'e self,
        target: &'e Target,
        configuration: &'e Configuration,
        made: &'e Rendering,
    ) -> Evidence<'e> {
        Evidence {
            target,
            configuration,
            made,
            plain: None,
            old: None,
            ever_made: &self.ever_made,
            base: self.new.base(),
            referee: &self.referee,
        }
    }
}

/// A release keeps its name and its namespace through an upgrade.
pub fn is_comparable(configuration: &Configuration) -> bool {
    !configuration
        .circumstances
        .iter()
        .any(|it| it.is_of_portability())
}

pub fn to_ask_about<'r>(
    made: &'r Rendering,
    wanted: Option<&'r Symptom>,
) -> impl Iterator<Item = &'r Arc<Object>> {
    let is_wanted = move |(_, object): &(_, &Arc<Object>)| {
        wanted.is_none_or(|it| {
            it.needs_server()
                && it
                    .fault
                    .object()
                    .is_some_and(|it| it.kind() == object.id.kind())
        })
    };
    made.objects().filter(is_wanted).map(|it| it.1)
}
