//! What a hook's pod needs of its package.

use regex::regex;

use crate::finding::rules::prelude::*;
use crate::kube::links::{Target, addresses, links};
use crate::kube::rbac::{accounts_of, role_of};
use crate::kube::{each, or_empty};

pub struct Need {
    /// It is met if all the objects of any one of these are there.
    pub ways: Vec<Vec<Id>>,
    pub key: Option<String>,
    /// Without it the pod does not even start.
    pub stops_pod: bool,
}

pub fn needs_of(hook: &Object, declared: &Declared) -> Vec<Need> {
    let need = |ways, key, stops_pod| Need {
        ways,
        key,
        stops_pod,
    };
    let required = links(hook).into_iter().filter(|it| !it.may_be_idle);
    let mut all = Vec::from_iter(required.filter_map(|link| match link.target {
        Target::Object(id) => Some(need(vec![vec![id]], None, true)),
        Target::Key(id, key) => Some(need(vec![vec![id]], Some(key), true)),
        _ => None,
    }));
    if let Some(pod) = PodTemplate::of(hook) {
        all.extend(
            hosts(&pod)
                .into_iter()
                .map(|id| need(vec![vec![id]], None, false)),
        );
        all.push(need(rights(&pod, declared), None, false));
    }
    all
}

/// A name alone may be for a certificate, so it takes a port, a scheme or a variable for a host.
fn hosts(pod: &PodTemplate) -> Vec<Id> {
    let called = addresses(pod.owner)
        .into_iter()
        .filter(|it| it.is_url || it.port.is_some());
    let variables = pod.containers().flat_map(|it| each(&it.env));
    let hosts = variables.filter(|it| regex!("HOST(NAME)?$").is_match(&it.name));
    let names = hosts.filter_map(|it| or_empty(&it.value).split('.').next());
    let named = names.map(|it| pod.neighbour("service", it));
    called
        .map(|it| it.service(pod.owner))
        .chain(named)
        .collect()
}

/// Each binding of its account, with its role. An account that others use too may have them for those.
fn rights(pod: &PodTemplate, declared: &Declared) -> Vec<Vec<Id>> {
    let (account, all) = (pod.account(), declared.manifests.values());
    let mut users = all.clone().filter_map(PodTemplate::of);
    if account.name() == "default"
        || users.any(|it| it.owner.id != pod.owner.id && it.account() == account)
    {
        return Vec::new();
    }
    let bindings = all.filter(|it| it.id.kind().ends_with("rolebinding"));
    let own = bindings.filter(|it| accounts_of(it).any(|it| it == account));
    own.map(|it| vec![it.id.clone(), role_of(it)]).collect()
}
