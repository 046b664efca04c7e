//! For how long to wait for each image that a node is pulling.

use std::collections::{BTreeMap, BTreeSet};
use std::time::{Duration, Instant};

use crate::cluster::Preload;
use crate::kube::{ImagePullError, ImageRef, Pull};

/// containerd ends a pull that stops advancing, so this is only for one that never ends.
const MAX_PULL: Duration = Duration::from_secs(60 * 60);
const PATIENCE_WITH_A_BUSY_SERVER: Duration = Duration::from_secs(180);

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Standing {
    /// The image may yet come, and the wait is not the package's doing.
    Excused,
    /// The node will try again, in the step's time.
    Failing,
    GivenUp,
}

#[derive(Default)]
pub struct Tracker {
    images: BTreeMap<ImageRef, Tracked>,
    mentioned: BTreeSet<ImageRef>,
}

struct Tracked {
    since: Instant,
    engine: Engine,
}

/// The engine is asked for an image once a node has failed to pull it.
enum Engine {
    NotAsked,
    Asked,
    Answered(Option<Preload>, Instant),
}

impl Tracked {
    /// The node may be unable to reach a registry that only throttles the engine.
    fn is_due(&self, at: Instant) -> bool {
        match &self.engine {
            Engine::NotAsked => true,
            Engine::Answered(Some(Preload::NotPulled(error)), _) => {
                error.is_busy_server() && at - self.since < PATIENCE_WITH_A_BUSY_SERVER
            }
            _ => false,
        }
    }
}

impl Tracker {
    /// Returns the pulls whose image the engine should now be asked for.
    pub fn update(&mut self, pulls: &[Pull], at: Instant) -> Vec<Pull> {
        self.images
            .retain(|image, _| pulls.iter().any(|it| it.image == *image));
        let is_newly_failed = |pull: &&Pull| {
            let tracked = self.images.entry(pull.image.clone()).or_insert(Tracked {
                since: at,
                engine: Engine::NotAsked,
            });
            let is_new = pull.failure.is_some() && tracked.is_due(at);
            if is_new {
                tracked.engine = Engine::Asked;
            }
            is_new
        };
        pulls.iter().filter(is_newly_failed).cloned().collect()
    }

    pub fn answer(&mut self, image: &ImageRef, preload: Option<Preload>, at: Instant) {
        if let Some(tracked) = self.images.get_mut(image) {
            tracked.engine = Engine::Answered(preload, at);
        }
    }

    /// The end of a step stops the engine's pulls, so the next step asks again.
    pub fn forget_unanswered(&mut self) {
        self.images
            .retain(|_, it| !matches!(it.engine, Engine::Asked));
    }

    pub fn standing(&self, pull: &Pull, at: Instant) -> Standing {
        let engine = self.images.get(&pull.image).map(|it| &it.engine);
        let (Some(error), Some(Engine::Answered(preload, answered)), false) =
            (self.error(pull), engine, pull.is_running)
        else {
            return match self.age(pull, at) < MAX_PULL {
                true => Standing::Excused,
                false => Standing::GivenUp,
            };
        };
        let is_loaded = matches!(preload, Some(Preload::Loaded { .. }));
        let is_over = match error.is_busy_server() && !is_loaded {
            true => self.age(pull, at) >= PATIENCE_WITH_A_BUSY_SERVER,
            false => at - *answered >= patience(error, is_loaded),
        };
        if is_over {
            Standing::GivenUp
        } else if is_loaded || matches!(error, ImagePullError::Network(_)) {
            Standing::Excused
        } else {
            Standing::Failing
        }
    }

    /// By what both the node and the engine were told.
    pub fn error(&self, pull: &Pull) -> Option<ImagePullError> {
        let own = pull.failure.as_ref()?.error;
        Some(match self.preload(pull) {
            Some(Preload::NotPulled(engines)) => own.or_further(*engines),
            _ => own,
        })
    }

    /// `None` until the engine has answered.
    pub fn preload(&self, pull: &Pull) -> Option<&Preload> {
        match &self.images.get(&pull.image)?.engine {
            Engine::Answered(preload, _) => preload.as_ref(),
            _ => None,
        }
    }

    pub fn age(&self, pull: &Pull, at: Instant) -> Duration {
        self.images
            .get(&pull.image)
            .map_or(Duration::ZERO, |it| at - it.since)
    }

    pub fn is_first_mention(&mut self, pull: &Pull) -> bool {
        self.mentioned.insert(pull.image.clone())
    }
}

/// The kubelet pulls again about 10, 30, 70 and 150 s after its first try.
fn patience(error: ImagePullError, is_loaded: bool) -> Duration {
    Duration::from_secs(match error {
        _ if error.is_busy_server() => PATIENCE_WITH_A_BUSY_SERVER.as_secs(),
        ImagePullError::NotTried if !is_loaded => 5,
        ImagePullError::NotFound if !is_loaded => 15,
        // The engine has tried four times by then.
        ImagePullError::Network(_) if !is_loaded => 25,
        // A pull secret may come late.
        _ => 40,
    })
}

#[cfg(test)]
pub(super) mod tests {
    use super::Standing::*;
    use super::*;
    use crate::kube::{Object, PullFailure, PullPolicy};
    use crate::network::NetworkFault;

    pub fn pull(error: Option<ImagePullError>) -> Pull {
        Pull {
            pod: Object::from_manifest("pod/shop/web".into(), serde_json::json!({})).into(),
            image: ImageRef::new("r.test/web:1"),
            policy: PullPolicy::IfNotPresent,
            is_running: error.is_none(),
            failure: error.map(|error| PullFailure {
                error,
                message: "its words".into(),
            }),
        }
    }

    /// 10, 30, 100 and 200 s after the engine's answer.
    fn standings(error: Option<ImagePullError>, preload: Option<Preload>) -> [Standing; 4] {
        let (mut tracker, pull, at) = (Tracker::default(), pull(error), Instant::now());
        for asked in tracker.update(std::slice::from_ref(&pull), at) {
            assert_eq!(
                tracker.standing(&pull, at + Duration::from_secs(600)),
                Excused
            );
            tracker.answer(&asked.image, preload.clone(), at);
        }
        assert!(tracker.update(std::slice::from_ref(&pull), at).is_empty());
        [10, 30, 100, 200].map(|seconds| tracker.standing(&pull, at + Duration::from_secs(seconds)))
    }

    #[test]
    fn the_clock_stops_for_a_running_pull_and_for_the_network_until_the_fault_has_lasted() {
        let network = |fault| standings(Some(ImagePullError::Network(fault)), None);
        assert_eq!(standings(None, None), [Excused; 4]);
        assert_eq!(
            network(NetworkFault::RateLimited),
            [Excused, Excused, Excused, GivenUp]
        );
        assert_eq!(
            network(NetworkFault::Dns),
            [Excused, GivenUp, GivenUp, GivenUp]
        );
    }

    #[test]
    fn an_engine_that_was_throttled_is_asked_again_for_a_while() {
        let (mut tracker, at) = (Tracker::default(), Instant::now());
        let pulls = [pull(Some(ImagePullError::NeedsLogin))];
        let throttled = Preload::NotPulled(ImagePullError::Network(NetworkFault::RateLimited));
        for (seconds, asked) in [(0, 1), (70, 1), (200, 0)] {
            let at = at + Duration::from_secs(seconds);
            assert_eq!(tracker.update(&pulls, at).len(), asked);
            tracker.answer(&pulls[0].image, Some(throttled.clone()), at);
        }
    }

    #[test]
    fn an_image_that_does_not_exist_costs_the_steps_time_unless_the_engine_had_it() {
        let (missing, digest) = (Some(ImagePullError::NotFound), String::new());
        assert_eq!(
            standings(missing, None),
            [Failing, GivenUp, GivenUp, GivenUp]
        );
        let loaded = standings(missing, Some(Preload::Loaded { digest }));
        assert_eq!(loaded, [Excused, Excused, GivenUp, GivenUp]);
    }
}
