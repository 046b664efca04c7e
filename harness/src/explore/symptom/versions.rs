//! What an upgrade from one render to another would do to data, or could not do at all.

use std::collections::BTreeMap;

use serde_json::Value;

use super::signature::Symptom;
use crate::explore::render::Rendering;
use crate::finding::options::Fault;
use crate::kube::{PodTemplate, has_keep_policy};

/// These only choose what the server is asked about.
fn fixed_fields(kind: &str) -> &'static [&'static str] {
    match kind {
        "deployment" | "daemonset" | "replicaset" => &["/spec/selector"],
        "statefulset" => &[
            "/spec/selector",
            "/spec/serviceName",
            "/spec/podManagementPolicy",
            "/spec/volumeClaimTemplates",
        ],
        "job" => &["/spec/template"],
        "service" => &["/spec/clusterIP", "/spec/loadBalancerClass"],
        "persistentvolumeclaim" => &[
            "/spec/accessModes",
            "/spec/storageClassName",
            "/spec/volumeMode",
            "/spec/selector",
        ],
        "rolebinding" | "clusterrolebinding" => &["/roleRef"],
        "secret" => &["/type"],
        "storageclass" => &["/provisioner", "/parameters", "/reclaimPolicy"],
        "priorityclass" => &["/value"],
        "ingressclass" => &["/spec/controller"],
        _ => &[],
    }
}

pub fn harm(old: &Rendering, new: &Rendering) -> Vec<Symptom> {
    let lasting = new.objects().filter(|(_, it)| !it.is_hook());
    let (now, mut found) = (
        BTreeMap::from_iter(lasting.map(|it| (&it.1.id, it))),
        Vec::new(),
    );
    for (_, was) in old.objects().filter(|(_, it)| !it.is_hook()) {
        let (object, is) = (was.id.clone(), now.get(&was.id));
        // What took its place is the likeliest thing to mend.
        let mut successors = now
            .values()
            .filter(|it| it.1.id.kind() == object.kind() && old.file_of(&it.1.id).is_none());
        let file = is.or_else(|| successors.next()).map(|it| it.0);
        let mut add = |fault| found.push(Symptom { file, fault });
        if object.kind() == "persistentvolumeclaim"
            && is.is_none()
            && !has_keep_policy(&was.metadata()["annotations"])
        {
            add(Fault::ClaimDeleted { object });
        } else if let Some((_, is)) = is {
            let differs = |field: &&&str| {
                was.body.pointer(field).unwrap_or(&Value::Null)
                    != is.body.pointer(field).unwrap_or(&Value::Null)
            };
            for field in fixed_fields(object.kind()).iter().filter(differs) {
                add(Fault::CannotChange {
                    object: object.clone(),
                    field: field[1..].replace('/', "."),
                });
            }
        } else {
            PodTemplate::of(was)
                .iter()
                .flat_map(PodTemplate::claim_templates)
                .for_each(|it| {
                    add(Fault::ClaimsStranded {
                        object: object.clone(),
                        template: it.into(),
                    })
                });
        }
    }
    found
}
