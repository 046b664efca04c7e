//! Asks the API server what it makes of rendered objects.

use std::collections::{BTreeSet, HashMap};
use std::sync::Arc;

use futures::{StreamExt, TryStreamExt};
use indexmap::IndexMap;
use serde_json::{Value, json};

use super::signature::Symptom;
use crate::api::{ApiError, DryRun};
use crate::complaint::{self, Complaint, FieldProblem, unreadable_fields};
use crate::explore::plan::mark;
use crate::explore::render::{Helm, Rendering, Work, write};
use crate::explore::request::{ExploreError, Server};
use crate::explore::values::Key;
use crate::explore::values::nested;
use crate::finding::options::{Fault, Objection};
use crate::kube::{FIELD_MANAGER, Id, Kind, Object, remove_ca_bundle, text};
use crate::package::PackageError;
use crate::process::Cmd;

const WORK_OF_A_DRY_RUN: Work = 3;
const AT_ONCE: usize = 4;
/// The only one that is sure to exist.
const NAMESPACE: &str = "default";
const TRIAL: &str = "kindwalk-trial";

/// With no server, it objects to nothing.
#[derive(Default)]
pub struct Referee {
    server: Option<Server>,
    /// By the address of the object, which is kept so that no other gets it.
    by_object: HashMap<usize, (Arc<Object>, Arc<[Fault]>)>,
    by_body: HashMap<Value, Arc<[Fault]>>,
    pub unserved_kinds: BTreeSet<String>,
}

impl Referee {
    pub fn new(server: Server) -> Self {
        Self {
            server: Some(server),
            ..Self::default()
        }
    }

    /// Only of the objects that it has been asked about.
    pub fn symptoms(&self, made: &Rendering) -> Vec<Symptom> {
        let of_object = |(file, object): (_, &Arc<Object>)| {
            let faults = self
                .by_object
                .get(&address(object))
                .into_iter()
                .flat_map(|it| it.1.iter());
            faults.map(move |it| Symptom::new(file, it.clone()))
        };
        made.objects().flat_map(of_object).collect()
    }

    pub fn ask<'o>(
        &mut self,
        objects: impl Iterator<Item = &'o Arc<Object>>,
        helm: &Helm,
    ) -> Result<(), ExploreError> {
        let Some(server) = &self.server else {
            return helm.unless_stopped();
        };
        let unseen = objects.filter(|it| !self.by_object.contains_key(&address(it)));
        let unseen = IndexMap::<_, _>::from_iter(unseen.map(|it| (address(it), it)));
        let questions = Vec::from_iter(
            unseen
                .values()
                .map(|it| question(it, server, &mut self.unserved_kinds)),
        );
        let new = questions
            .iter()
            .filter(|it| !self.by_body.contains_key(&it.body));
        let new = IndexMap::<_, _>::from_iter(new.map(|it| (&it.body, it)));
        helm.spend(new.len() * WORK_OF_A_DRY_RUN);
        let judge = async |it: &&Object| {
            Ok::<_, ApiError>((it.body.clone(), judge(server, it).await?.into()))
        };
        let answers =
            futures::stream::iter(new.values()).take_while(|_| std::future::ready(helm.has_time()));
        let answers = answers
            .map(judge)
            .buffer_unordered(AT_ONCE)
            .try_collect::<Vec<_>>();
        let answers = helm
            .runtime
            .block_on(helm.runner.stop.run_until_cancelled(answers));
        self.by_body.extend(answers.ok_or(ExploreError::Stopped)??);
        for (object, question) in unseen.into_values().zip(&questions) {
            let Some(faults) = self.by_body.get(&question.body) else {
                continue;
            };
            let faults = faults.iter().cloned().map(|it| it.of(&object.id));
            self.by_object
                .insert(address(object), (object.clone(), faults.collect()));
        }
        Ok(())
    }

    /// Whether the server refuses to make the one into the other. For that the old one is there for
    /// a moment, under another name and with no pods.
    pub fn refuses_change(
        &self,
        old: &Object,
        new: &Object,
        helm: &Helm,
    ) -> Result<bool, ExploreError> {
        let Some(server) = &self.server else {
            return Ok(false);
        };
        let [old, new] = [old, new].map(|it| placed(it.id.kind(), inert(it), server));
        let file = helm.path("trial.json");
        write(&file, old.body.to_string())?;
        let kubectl = |words: &[&str]| {
            let cmd = Cmd::new("kubectl")
                .args(words)
                .args(["--namespace", NAMESPACE, "-f"])
                .arg(&file);
            helm.runtime
                .block_on(helm.runner.run(&cmd))
                .map_err(PackageError::from)
        };
        helm.spend(300);
        if !kubectl(&["apply", "--server-side", "--field-manager", FIELD_MANAGER])?
            .exit
            .is_success()
        {
            return Ok(false);
        }
        let answer = helm
            .runtime
            .block_on(server.api.dry_run(&new, DryRun::Apply, &server.now));
        kubectl(&["delete", "--wait=false"])?;
        let cannot_change = |it: &Complaint| match it {
            Complaint::InvalidField(it) => it.problem == FieldProblem::CannotChange,
            other => *other == Complaint::FieldIsImmutable,
        };
        match answer {
            Err(ApiError::Refused { message, .. }) => {
                Ok(complaint::parse(&message).iter().any(cannot_change))
            }
            other => Ok(other.map(|()| false)?),
        }
    }
}

/// Every kind has the same metadata, so a ConfigMap stands in for one that is not served.
fn question(object: &Object, server: &Server, unserved_kinds: &mut BTreeSet<String>) -> Object {
    let (kind, mut body) = (object.id.kind(), object.body.clone());
    let is_built_in = !kind.contains('.');
    if !is_built_in && server.now.store(kind).is_none() {
        unserved_kinds.insert(kind.to_owned());
        let body = json!({"apiVersion": "v1", "kind": "ConfigMap", "metadata": object.metadata()});
        return placed("configmap", body, server);
    }
    if let Some(spec) = body.get_mut("spec").filter(|_| kind == "crd") {
        remove_ca_bundle(spec);
    }
    placed(kind, body, server)
}

fn placed(kind: &str, mut body: Value, server: &Server) -> Object {
    let is_namespaced = server.now.store(kind).is_some_and(|it| it.kind.namespaced);
    // One that is no text is for the server to refuse.
    if let Some(own @ Value::String(_)) = body.pointer_mut("/metadata/namespace") {
        *own = NAMESPACE.into();
    }
    let id = Id::new(
        kind,
        is_namespaced.then_some(NAMESPACE),
        text(&body["metadata"]["name"]),
    );
    Object::from_manifest(id, body)
}

fn address(object: &Arc<Object>) -> usize {
    Arc::as_ptr(object).addr()
}

fn inert(object: &Object) -> Value {
    // A claim's finalizer may keep it for a moment, so each trial has a name of its own.
    let name = format!("{TRIAL}-{}", mark(&Key::dotted(object.id.as_str())));
    let mut body = object.body.clone();
    body["metadata"] = json!({"name": name});
    let (path, value) = match object.id.kind() {
        "deployment" | "statefulset" | "replicaset" => ("spec.replicas", json!(0)),
        "job" => ("spec.parallelism", json!(0)),
        "daemonset" => ("spec.template.spec.nodeSelector", json!({TRIAL: "none"})),
        _ => return body,
    };
    nested(&mut body, Key::dotted(path).segments(), &value);
    body
}

async fn judge(server: &Server, object: &Object) -> Result<Vec<Fault>, ApiError> {
    let (id, api_version) = (&object.id, text(&object.body["apiVersion"]));
    let invalid = |field, words, objection| Fault::Invalid {
        object: id.clone(),
        field,
        words,
        objection,
    };
    let message = match server
        .api
        .dry_run(object, DryRun::Create, &server.now)
        .await
    {
        Err(ApiError::Refused { code: 404, .. }) => {
            let group = api_version.rsplit_once('/').map_or("", |it| it.0);
            let (is_kind_gone, api_version) =
                (server.now.store(id.kind()).is_none(), api_version.into());
            let fault = Fault::Unserved {
                object: id.clone(),
                api_version,
                is_kind_gone,
            };
            return Ok(Vec::from_iter(Kind::is_built_in(group).then_some(fault)));
        }
        Err(ApiError::Refused {
            code: 400 | 422,
            message,
        }) => message,
        // Admission goes by what else is in the cluster.
        Ok(()) | Err(ApiError::Refused { .. }) => return Ok(Vec::new()),
        Err(error) => return Err(error),
    };
    let faults = complaint::parse(&message)
        .into_iter()
        .flat_map(|complaint| match complaint {
            Complaint::InvalidField(it) if it.problem == FieldProblem::OfTheCluster => Vec::new(),
            // It was asked about a CRD with no schema.
            Complaint::InvalidField(it) if id.kind() == "crd" && it.field.starts_with("spec.") => {
                Vec::new()
            }
            Complaint::InvalidField(it) => {
                let objection = if it.problem == FieldProblem::Empty {
                    Objection::Missing
                } else {
                    Objection::Other
                };
                vec![invalid(
                    it.field.clone(),
                    format!("{}: {}", it.field, it.detail),
                    objection,
                )]
            }
            Complaint::Undecodable(_, detail) => {
                Vec::from_iter(unreadable_fields(&detail).into_iter().map(|it| {
                    invalid(
                        it.field,
                        it.words,
                        if it.is_unknown {
                            Objection::UnknownField
                        } else {
                            Objection::WrongType
                        },
                    )
                }))
            }
            _ => Vec::new(),
        });
    Ok(faults.collect())
}

impl Fault {
    /// The server was asked about an object in another namespace.
    fn of(mut self, id: &Id) -> Self {
        if let Self::Invalid { object, .. } | Self::Unserved { object, .. } = &mut self {
            object.clone_from(id);
        }
        self
    }
}
