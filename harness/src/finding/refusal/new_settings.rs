//! What is new in a container that now crashes, and what it says of that.

use k8s_openapi::api::core::v1::Container;

use super::reason::Crashing;
use crate::finding::{Evidence, Facts};
use crate::kube::{PodTemplate, StartFailure, each, error_lines, or_empty, workload_of};

/// `None` unless the pod's container crashes.
pub(super) fn crashing(failure: &StartFailure, facts: &Facts) -> Option<Crashing> {
    let (step, now) = (facts.package?, &facts.after.snapshot);
    let pod = now
        .get(&failure.id)
        .filter(|_| failure.cause.is_a_crash())?;
    let name = &pod
        .container_statuses()
        .find(|it| !it.ready && it.restart_count > 0)?
        .name;
    let logs = step.failure.iter().flat_map(|it| &it.logs);
    let mut logs =
        logs.filter(|it| it.pod == pod.id && it.container == *name && !it.text.trim().is_empty());
    let log = logs.next().map_or("", |it| &it.text);
    let [old, new] = [step.previous.as_ref(), Some(&step.declared)].map(|version| {
        let template = PodTemplate::of(version?.manifests.get(&workload_of(pod, now).id)?)?;
        template.containers().find(|it| it.name == *name)
    });
    let mut news = old
        .zip(new)
        .map_or(Vec::new(), |(old, new)| differences(old, new));
    // The program may name the one that it minds.
    let naming = |word: &str| log.lines().find(|it| word.len() > 3 && it.contains(word));
    let complaint = news.iter().find_map(|it| naming(&it.0));
    news.retain(|it| complaint.is_none() || naming(&it.0).is_some());
    let last_error = || error_lines(log).last().map(|it| it.0);
    let complaint = complaint
        .or_else(last_error)
        .or(log.trim().lines().next_back());
    Some(Crashing {
        failure: failure.clone(),
        container: name.clone(),
        complaint: Evidence(complaint.map(str::to_owned)),
        news: news.into_iter().map(|it| it.1).collect(),
    })
}

/// Each as a log would name it, and as a sentence does. Values are left out, since they may be secret.
fn differences(old: &Container, new: &Container) -> Vec<(String, String)> {
    let (had, mut found) = (flags(old), Vec::new());
    for (name, value) in flags(new) {
        let clause = match had.iter().find(|it| it.0 == name) {
            _ if had.contains(&(name, value)) => continue,
            Some(_) => format!("another value of `{name}`"),
            None => format!("the argument `{name}`"),
        };
        found.push((name.trim_start_matches('-').to_owned(), clause));
    }
    for variable in each(&new.env).filter(|it| each(&old.env).all(|was| was != *it)) {
        let (name, is_known) = (
            &variable.name,
            each(&old.env).any(|it| it.name == variable.name),
        );
        let what = if is_known {
            "another value of"
        } else {
            "the variable"
        };
        found.push((name.clone(), format!("{what} `{name}`")));
    }
    if old.image != new.image {
        found.push((String::new(), format!("the image {}", or_empty(&new.image))));
    }
    found
}

/// Those of a shell's script too, each with its value.
fn flags(container: &Container) -> Vec<(&str, &str)> {
    let all = each(&container.command).chain(each(&container.args));
    let words = Vec::from_iter(all.flat_map(|it| it.split_whitespace()));
    let named = words.iter().enumerate().filter(|it| it.1.starts_with('-'));
    let with_value = named.map(|(at, word)| {
        let next = words.get(at + 1).filter(|it| !it.starts_with('-'));
        word.split_once('=')
            .unwrap_or((word, next.map_or("", |it| it)))
    });
    with_value.collect()
}
