//! Why a pod lacks its image, where that is not the package's fault.

use std::time::Duration;

use crate::cluster::Preload;
use crate::kube::{ImagePullError, Pull, PullPolicy};

/// A pull that has run for less than this is not why something gave up.
const SLOW_PULL: Duration = Duration::from_secs(10);

/// The cause and the remedy, in whole sentences.
pub fn of(pull: &Pull, preload: Option<&Preload>, age: Duration) -> Option<String> {
    let (image, server, pod) = (&pull.image, &pull.image.server, &pull.pod.id);
    let Some(failure) = &pull.failure else {
        let seconds = age.as_secs();
        return (age >= SLOW_PULL).then(|| {
            format!("A node was still pulling {image} for {pod}, after {seconds} s. List it under `cluster.images`, so that it is there before the step.")
        });
    };
    let is_loaded = matches!(preload, Some(Preload::Loaded { .. }));
    let cause = match failure.error {
        error if is_loaded && pull.policy == PullPolicy::Always => {
            let answer = match error {
                ImagePullError::Network(fault) => format!("{} Or set", fault.explain(server)),
                _ => format!(
                    "{server} does not give it to the node, which lacks the engine's login. Give the pod a pull secret, or set"
                ),
            };
            format!(
                "{answer} its `imagePullPolicy` to IfNotPresent: the node has the engine's copy, but under Always it asks the registry."
            )
        }
        ImagePullError::Network(fault) => fault.explain(server),
        _ if is_loaded || preload == Some(&Preload::NotLoaded) => {
            "the engine has it, but it did not get into the node. The log says why.".into()
        }
        ImagePullError::NeedsLogin => {
            format!("{server} needs a login. Log the engine in, as with `docker login {server}`.")
        }
        ImagePullError::Other => format!(
            "check that the engine can pull it from {server}, and the free space. The node said: {}",
            failure.message
        ),
        ImagePullError::NotTried | ImagePullError::NotFound | ImagePullError::Denied => {
            return None;
        }
    };
    Some(format!(
        "The image {image} of {pod} could not be pulled: {cause}"
    ))
}

#[cfg(test)]
mod tests {
    use super::super::tracker::tests::pull;
    use super::*;
    use crate::network::NetworkFault;

    #[test]
    fn only_an_image_that_users_could_not_pull_either_is_the_packages_fault() {
        let says =
            |error, preload: Option<&Preload>| of(&pull(Some(error)), preload, Duration::ZERO);
        for error in [
            ImagePullError::NotTried,
            ImagePullError::NotFound,
            ImagePullError::Denied,
        ] {
            assert_eq!(says(error, None), None);
            assert!(
                says(error, Some(&Preload::NotLoaded))
                    .unwrap()
                    .contains("did not get into the node")
            );
        }
        for (error, remedy) in [
            (
                ImagePullError::Network(NetworkFault::RateLimited),
                "r.test limits the rate of requests (429). Log in",
            ),
            (
                ImagePullError::Network(NetworkFault::Dns),
                "r.test is not found in DNS",
            ),
            (ImagePullError::NeedsLogin, "`docker login r.test`"),
            (ImagePullError::Other, "The node said: its words"),
        ] {
            assert!(says(error, None).unwrap().contains(remedy), "{error:?}");
        }
    }

    #[test]
    fn a_pod_that_always_pulls_what_only_the_engine_can_get_is_told_the_policy() {
        let (mut always, digest) = (pull(Some(ImagePullError::Denied)), String::new());
        always.policy = PullPolicy::Always;
        let said = of(&always, Some(&Preload::Loaded { digest }), Duration::ZERO).unwrap();
        assert!(
            said.contains("set its `imagePullPolicy` to IfNotPresent"),
            "{said}"
        );
    }

    #[test]
    fn a_pull_that_has_just_begun_excuses_no_failure() {
        assert_eq!(of(&pull(None), None, Duration::from_secs(2)), None);
        let slow = of(&pull(None), None, Duration::from_secs(70)).unwrap();
        assert!(slow.contains("still pulling r.test/web:1"), "{slow}");
    }
}
