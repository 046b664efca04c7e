//! `logs`, `http` and `command`: the checks that are polled, since no watch can serve them.

use std::sync::Arc;
use std::time::{Duration, Instant};

use futures::future::try_join_all;

use crate::api::{ApiError, HttpRequest, LogPart, LogSource, Mirror};
use crate::check::{self, CheckError, pods};
use crate::clock::Deadline;
use crate::kube::{Object, Snapshot};
use crate::process::Cmd;
use crate::process::clean_text;
use crate::record::Verdict;
use crate::scenario::{Check, CommandCheck, HttpCheck, LogsCheck, Subject, built_in_kind};
use crate::walk::session::Session;

const POLL_INTERVAL: Duration = Duration::from_millis(250);
/// How often a request is made again because its pod was no longer an endpoint.
const MAX_REPEATS: usize = 3;
/// The least time that one try of a `command` gets.
const MIN_COMMAND_TIMEOUT: Duration = Duration::from_secs(10);

/// Tries the check until it is true, or its time is up.
pub async fn poll(session: &Session<'_>, check: &Check) -> Verdict {
    poll_timed(session, check).await.0
}

/// The same, with how long the last try took.
pub async fn poll_timed(session: &Session<'_>, check: &Check) -> (Verdict, Duration) {
    if let Some(unknown) = lacks_containers(session, check) {
        return (unknown, Duration::ZERO);
    }
    let deadline = session.pulls.clock.deadline(check.timeout());
    loop {
        let began = Instant::now();
        let verdict = match try_once(session, check).await {
            Err(invalid @ CheckError::Invalid(_)) => return (invalid.into(), began.elapsed()),
            answer => answer.unwrap_or_else(Verdict::from),
        };
        if verdict.is_true() || deadline.has_passed() {
            return (verdict, began.elapsed());
        }
        tokio::time::sleep(POLL_INTERVAL).await;
    }
}

pub fn lacks_containers(session: &Session, check: &Check) -> Option<Verdict> {
    let (provider, is_command) = (
        session.config.choice.provider,
        matches!(&check.subject, Subject::Command(it) if it.exec.is_none()),
    );
    (!session.runs_containers() && !is_command).then(|| {
        Verdict::unknown(format!(
            "no container runs on the {provider} provider; set `cluster.containers: true`, and walk it on kind"
        ))
    })
}

pub async fn try_once(session: &Session<'_>, check: &Check) -> Result<Verdict, CheckError> {
    let mirror = &session.mirror;
    match &check.subject {
        Subject::Logs(logs) => read_logs(mirror, logs).await,
        Subject::Http(http) if check.throughout || check.holds.is_some() => {
            request_as_a_client(mirror, http).await
        }
        Subject::Http(http) => {
            let endpoint = pods::endpoint(http, &read_pods(mirror, &http.object.kind).await?)?;
            request(mirror, http, &endpoint).await
        }
        Subject::Command(command) => {
            run(session, command, check.timeout().max(MIN_COMMAND_TIMEOUT)).await
        }
        _ => Err(CheckError::Invalid(
            "this check is not one that is polled".into(),
        )),
    }
}

/// It only looks, so it is not recorded as a command.
async fn run(
    session: &Session<'_>,
    check: &CommandCheck,
    timeout: Duration,
) -> Result<Verdict, CheckError> {
    let cmd = match &check.exec {
        Some(object) => Cmd::new("kubectl")
            .args(["exec", object])
            .args(check.namespace.iter().flat_map(|it| ["--namespace", it]))
            .args(check.container.iter().flat_map(|it| ["--container", it]))
            .args(["--", "sh", "-ec", &check.script]),
        None => Cmd::shell(&check.script, &check.folder).envs(&session.scenario.shell_vars),
    };
    let cmd = cmd.timeout(timeout).clock(&session.pulls.clock);
    let ran = session.cluster.runner.query(&cmd).await;
    let ran = ran.map_err(|error| CheckError::Unreadable(error.to_string()))?;
    // A failure is shown in part, and a part of a secret would escape the mask.
    let output = match ran.exit.is_success() {
        true => ran.output,
        false => session.recorder().mask(&ran.output),
    };
    Ok(check::command::judge(
        check,
        ran.exit,
        &output,
        ran.is_truncated,
    ))
}

async fn read_logs(mirror: &Mirror, check: &LogsCheck) -> Result<Verdict, CheckError> {
    let pods = pods::pods_of(&check.object, &read_pods(mirror, &check.object.kind).await?)?;
    let container = check.container.as_ref();
    let (mut text, mut is_truncated) = (String::new(), false);
    for pod in &pods {
        let mut sources = LogSource::all_of(pod);
        sources.retain(|source| container.is_none_or(|name| *name == source.container));
        // Otherwise `lacks` would pass on a log that was never written.
        if sources.is_empty() {
            let named = container.map_or(String::new(), |name| format!(" named {name}"));
            let why = format!("no container{named} has started in {}", pod.id);
            return Err(CheckError::Missing(why));
        }
        for source in &sources {
            let log = match mirror.api().log(source, LogPart::SoFar).await {
                // A node keeps only the last run that has ended.
                Err(ApiError::LogRemoved) if !source.is_latest => continue,
                log => log.map_err(unreadable)?,
            };
            is_truncated |= LogSource::is_truncated(&log);
            text.extend(clean_text(&log).lines().flat_map(|line| [line, "\n"]));
        }
    }
    Ok(check::text::judge(&check.text, &text, is_truncated))
}

/// A failure counts only if a fresh read shows that a client would have been sent the same way.
async fn request_as_a_client(mirror: &Mirror, check: &HttpCheck) -> Result<Verdict, CheckError> {
    let mut answer = request_every_endpoint(mirror, check, &mirror.now()).await;
    for _ in 0..MAX_REPEATS {
        if answer.verdict.as_ref().is_ok_and(Verdict::is_true) {
            break;
        }
        let now = mirror
            .sync_kinds(&["pod", "endpointslice", &check.object.kind])
            .await
            .map_err(unreadable)?;
        let is_unreadable = matches!(answer.verdict, Err(CheckError::Unreadable(_)));
        if !is_unreadable && answer.asked == endpoint_uids(check, &now) {
            break;
        }
        answer = request_every_endpoint(mirror, check, &now).await;
    }
    answer.verdict
}

/// Says so if a Service's pod answers a port-forward, and refuses what the Service would send to it.
pub async fn only_on_loopback(mirror: &Mirror, check: &HttpCheck) -> Option<Verdict> {
    built_in_kind(&check.object.kind).filter(|kind| kind.kind == "Service")?;
    let endpoint = pods::endpoint(check, &mirror.now()).ok()?;
    let (pod, port) = &endpoint;
    let is_refused = || mirror.api().is_refused_at_pod_ip(pod, *port);
    // It is asked on both sides of a good answer, since the server may be starting or stopping.
    let is_so = is_refused().await
        && request(mirror, check, &endpoint).await.ok()?.is_true()
        && is_refused().await;
    is_so.then(|| {
        let seen = format!(
            "{} answers on port {port} only at its loopback address, so no client of the Service reaches it; \
             let it listen on 0.0.0.0",
            pod.id
        );
        Verdict::new(false, seen)
    })
}

/// One request to each endpoint.
struct Round {
    /// The UIDs of the pods.
    asked: Vec<String>,
    verdict: Result<Verdict, CheckError>,
}

/// A client may land on any endpoint, so each must answer.
async fn request_every_endpoint(mirror: &Mirror, check: &HttpCheck, now: &Snapshot) -> Round {
    let asked = endpoint_uids(check, now);
    let requests = async {
        let endpoints = check::endpoints(check, now)?;
        let mut verdicts =
            try_join_all(endpoints.iter().map(|it| request(mirror, check, it))).await?;
        let worst = verdicts.iter().position(|it| !it.is_true());
        Ok(verdicts.swap_remove(worst.unwrap_or_default()))
    };
    // A request to a pod that is going away can hang, and would hide the gap that follows.
    let has_left = |now: &Snapshot| {
        let current = endpoint_uids(check, now);
        asked.iter().any(|uid| !current.contains(uid)).then_some(())
    };
    let far_off = Deadline::after(Duration::from_secs(3600));
    let verdict = tokio::select! {
        biased;
        verdict = requests => verdict,
        _ = mirror.until(&far_off, has_left) => Err(CheckError::Unreadable("its endpoints keep changing".into())),
    };
    Round { asked, verdict }
}

fn endpoint_uids(check: &HttpCheck, now: &Snapshot) -> Vec<String> {
    let endpoints = check::endpoints(check, now).unwrap_or_default();
    endpoints
        .iter()
        .map(|(pod, _)| pod.uid().to_owned())
        .collect()
}

async fn request(
    mirror: &Mirror,
    check: &HttpCheck,
    (pod, port): &(Arc<Object>, u16),
) -> Result<Verdict, CheckError> {
    let request = HttpRequest {
        port: *port,
        method: &check.method,
        path: &check.path,
        body: check.body.as_deref().unwrap_or_default(),
    };
    let reply = mirror.api().call_pod(pod, &request).await;
    Ok(match reply.map_err(unreadable)? {
        Ok(reply) => pods::judge_reply(check, reply.status().as_u16(), reply.body()),
        Err(why) => Verdict::new(
            false,
            format!("{} did not answer on port {port}: {why}", pod.id),
        ),
    })
}

/// A fresh read of pods, and of the kind of object that selects them.
async fn read_pods(mirror: &Mirror, kind: &str) -> Result<Snapshot, CheckError> {
    mirror.sync_kinds(&["pod", kind]).await.map_err(unreadable)
}

fn unreadable(error: ApiError) -> CheckError {
    CheckError::Unreadable(error.to_string())
}
