//! Decides for how long a step waits for the operator to deal with the user's objects.

use std::time::{Duration, Instant};

use super::pulse::{Pulse, Sighting};
use super::user_object::{Progress, UserObject};
use crate::kube::Snapshot;

/// In real time. The clock stands still in each new try of a pull that has failed, and a pod may have many images.
const MAX_OBSTRUCTED: Duration = Duration::from_secs(45);

pub struct ObjectWait<'a> {
    /// Each with when the cluster first kept it from getting ready.
    objects: Vec<(&'a UserObject, Option<Instant>)>,
    /// For how long nothing must happen at the end.
    quiet: Duration,
    started: Duration,
    pulse: Pulse,
}

impl<'a> ObjectWait<'a> {
    pub fn new(objects: &[&'a UserObject], quiet: Duration, time: Duration) -> Self {
        Self {
            objects: objects.iter().map(|it| (*it, None)).collect(),
            quiet,
            started: time,
            pulse: Pulse::new(time),
        }
    }

    /// `None` once the wait is over. `time` is on the step's clock.
    pub fn awaited(&mut self, now: &Snapshot, time: Duration, real: Instant) -> Option<String> {
        let (mut hopeful, mut sightings, mut is_alone) = (Vec::new(), Vec::new(), true);
        for (object, obstructed_since) in &mut self.objects {
            let seen = Sighting::of(&object.family, now);
            let progress = object.progress_in(&seen, now);
            is_alone &= progress == Progress::Untouched;
            let is_hopeless = matches!(progress, Progress::Obstructed(_))
                && real - *obstructed_since.get_or_insert(real) >= MAX_OBSTRUCTED;
            if !is_hopeless {
                hopeful.push((*object, progress));
                sightings.push(seen);
            }
        }
        let idle = self.pulse.idle(&sightings, time);
        let mut pending = (hopeful.iter().zip(&sightings))
            .filter_map(|((it, progress), seen)| it.pending(seen, progress, is_alone));
        if let Some((what, _)) = pending.find(|(_, patience)| idle < *patience) {
            return Some(what);
        }
        // An operator may never stop rewriting a child.
        let is_quiet = idle >= self.quiet || time - self.started >= 10 * self.quiet;
        (!is_quiet && !hopeful.is_empty()).then(|| "the operator to finish".into())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::kube::fixture::snapshot;

    fn cluster(name: &str, is_ready: bool, reason: &str) -> String {
        let status = if is_ready { "True" } else { "False" };
        format!(
            "cluster.a.example.org/shop/{name}:
  metadata: {{uid: {name}}}
  status: {{conditions: [{{type: Ready, status: '{status}'}}]}}
pod/shop/{name}-0:
  metadata: {{ownerReferences: [{{apiVersion: a.example.org/v1, kind: Cluster, name: {name}, uid: {name}}}]}}
  status:
    conditions: [{{type: Ready, status: '{status}'}}]
    containerStatuses: [{{name: main, state: {{waiting: {{reason: '{reason}'}}}}}}]
"
        )
    }

    /// What is awaited at each of these seconds, while the clock stands still.
    fn awaited(states: &[(u64, String)]) -> Vec<Option<String>> {
        let (first, started) = (snapshot(&states[0].1), Instant::now());
        let clusters = first.all("cluster.a.example.org");
        let new = |it| UserObject::new(Clone::clone(it), None, Snapshot::default());
        let objects = Vec::from_iter(clusters.map(new));
        let (all, quiet) = (Vec::from_iter(&objects), Duration::from_secs(3));
        let mut wait = ObjectWait::new(&all, quiet, Duration::ZERO);
        let at = |(seconds, now): &(u64, String)| {
            let real = started + Duration::from_secs(*seconds);
            let what = wait.awaited(&snapshot(now), Duration::ZERO, real)?;
            what.split(" (").next().map(str::to_owned)
        };
        states.iter().map(at).collect()
    }

    #[test]
    fn an_object_with_no_image_is_given_up_and_a_slow_one_beside_it_is_not() {
        let blog = cluster("blog", false, "ErrImageNeverPull");
        let both = |is_ready| blog.clone() + &cluster("wiki", is_ready, "");
        let ready = |name| Some(format!("cluster.a.example.org/shop/{name} to be ready"));
        assert_eq!(
            awaited(&[(0, blog.clone()), (44, blog.clone()), (45, blog.clone())]),
            [ready("blog"), ready("blog"), None]
        );
        assert_eq!(
            awaited(&[(0, both(false)), (45, both(false)), (50, both(true))]),
            [
                ready("blog"),
                ready("wiki"),
                Some("the operator to finish".into())
            ]
        );
    }
}
