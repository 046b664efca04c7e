//! Makes sure that a package runs the images that the scenario built.

use crate::action::ActionError;
use crate::deploy::Target;
use crate::kube::{ImageRef, Object, PodTemplate, PullPolicy, or_empty};
use crate::record::Operation;
use crate::walk::session::Session;

/// A pod that pulls its image would pass the walk with whatever the registry has under that name.
pub fn refuse_pulls(session: &Session, target: &Target) -> Result<(), ActionError> {
    let images = session.scenario.cluster.images.iter();
    let built = Vec::from_iter(images.filter(|it| it.build.is_some()).map(|it| &*it.name));
    if built.is_empty() || !session.runs_containers() || target.operation == Operation::Delete {
        return Ok(());
    }
    let manifests = &target.rendered.contents.manifests;
    let pulled = manifests
        .values()
        .find_map(|it| Some((&it.id, pulled_image(it, &built)?)));
    pulled.map_or(Ok(()), |(id, image)| {
        Err(ActionError::Environment(format!(
            "{id} would pull {image} from its registry, and not run the image that the scenario built. \
             Set its `imagePullPolicy` to IfNotPresent."
        )))
    })
}

/// A registry on this machine is there for the build to push to.
fn pulled_image(workload: &Object, built: &[&str]) -> Option<ImageRef> {
    PodTemplate::of(workload)?
        .containers()
        .find_map(|container| {
            let image = ImageRef::new(or_empty(&container.image));
            let is_built = built.iter().any(|it| ImageRef::new(it) == image);
            let is_local = ["localhost:", "127.0.0.1:"]
                .iter()
                .any(|it| image.server.starts_with(it));
            (PullPolicy::of(container) == PullPolicy::Always && is_built && !is_local)
                .then_some(image)
        })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_built_image_is_pulled_under_always_which_is_the_default_for_latest() {
        let built = [
            "example.org/op:dev",
            "example.org/op",
            "localhost:5001/op:dev",
        ];
        for (image, policy, is_pulled) in [
            ("example.org/op:dev", "Always", true),
            ("example.org/op:latest", "", true),
            ("example.org/op", "", true),
            ("example.org/op:dev", "", false),
            ("example.org/op:latest", "IfNotPresent", false),
            ("example.org/op:v1", "Always", false),
            ("localhost:5001/op:dev", "Always", false),
        ] {
            let body = serde_json::json!({"spec": {"containers": [{"image": image, "imagePullPolicy": policy}]}});
            let pod = Object::from_manifest("pod/default/op".into(), body);
            assert_eq!(
                pulled_image(&pod, &built).is_some(),
                is_pulled,
                "{image} {policy}"
            );
        }
    }
}
