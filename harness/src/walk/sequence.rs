//! A walk in order: the cluster starts, the steps run, and the cluster is removed.

use std::path::Path;
use std::time::Instant;

use tokio_util::sync::CancellationToken;

use super::explain::diagnostics;
use super::failure::{Result, WalkFailure};
use super::fresh::needless;
use super::fresh::second_cluster::SecondClusters;
use super::lifecycle::{self, catch_panic, spent};
use super::outlook::Outlook;
use super::reasons::Doubt;
use super::session::{ClusterUse, Session};
use super::step::run::WalkState;
use super::turn::{Turn, can_boot_ahead};
use super::{Keep, RunConfig, exploring, schedule};
use crate::action::Packages;
use crate::finding::distinct;
use crate::package::render::locate::Locator;
use crate::record::{Event, Recorder, Severity, Status, Work};
use crate::scenario::Plan;
use crate::wording::{counted, listed};

pub(super) async fn run(
    plan: &Plan,
    config: &RunConfig,
    turn: &Turn,
    folder: &Path,
    recorder: &Recorder,
    stop: &CancellationToken,
) -> Result<()> {
    let unless_stopped = |walked| match stop.is_cancelled() {
        true => Err(WalkFailure::interrupted()),
        false => walked,
    };
    let cluster = lifecycle::claim(plan, config, recorder, stop)?;
    let outlook = Outlook::default();
    let mut second = SecondClusters::new(config, &cluster, &outlook, turn);
    let mut has_started = false;
    let walked = catch_panic(async {
        if !can_boot_ahead(plan) {
            turn.wait(&cluster.runner).await?;
        }
        let (started, mut packages) = (Instant::now(), Packages::default());
        let boot = async {
            let mut wanted = lifecycle::cluster_config(plan, &cluster)?;
            wanted.likely_images = outlook.images.clone();
            // A cluster that the user gets to see is whole.
            wanted.needs_only_api_server = exploring::needs_only_api_server(&plan.scenario)
                && config.keep == Keep::Never
                && config.debugger.is_none();
            Ok(cluster.start(&wanted, &config.tools).await?)
        };
        let session = Session::start(
            plan,
            config,
            &cluster,
            boot,
            ClusterUse::Walk(&outlook),
            &mut packages,
        );
        let start_second = async {
            let preview = outlook.preview.wait().await;
            if !needless::is_likely(preview, &plan.scenario, config.until.as_deref()) {
                second.start_ahead(plan, &cluster);
            }
            std::future::pending().await
        };
        let session = tokio::select! {
            biased;
            never = start_second => never,
            session = session => session,
        };
        recorder.emit(spent(Work::Cluster, started));
        if session.is_err() {
            diagnostics::collect(&cluster, None, &[], folder).await;
        }
        let (mut session, first) = session?;
        turn.wait(&cluster.runner).await?;
        has_started = true;
        let mut state = WalkState::new(packages, first);
        let walked = schedule::run_all(&mut session, &mut state, &mut second, folder).await;
        if !stop.is_cancelled() {
            conclude_findings(&session, &mut state);
            conclude_users(&session, &mut state);
        }
        // Otherwise the last inventory is out of date, and would miss leftovers.
        if !state.is_disconnected && !stop.is_cancelled() {
            session.emit(state.inventories.end_state());
        }
        match walked {
            Err(failure) if !failure.status.is_inconclusive() => Err(failure),
            _ => (apply_fail_on(config, &state).and(walked))
                .and_then(|()| conclude_doubts(&session, &mut state)),
        }
    });
    let walked = unless_stopped(walked.await);

    let has_failed = matches!(&walked, Err(failure) if failure.status != Status::Interrupted);
    let is_kept = has_started
        && (config.keep == Keep::Always || config.keep == Keep::OnFailure && has_failed);
    // A walk that has not passed may be tried again with other values.
    if walked.is_ok() && !is_kept && second.is_gone() {
        turn.has_made_room.cancel();
    }
    let started = Instant::now();
    let removed = tokio::join!(second.finish(), lifecycle::release(cluster, is_kept));
    recorder.emit(spent(Work::Teardown, started));
    WalkFailure::both(
        unless_stopped(walked),
        WalkFailure::both(removed.0, removed.1),
    )
}

fn conclude_findings(session: &Session, state: &mut WalkState) {
    let (findings, now) = (&mut state.inventories.latest.findings, session.mirror.now());
    session.emit_all(findings.conclude());
    session.emit_all(findings.accept(&session.acceptances()));
    let renders = state.packages.render_cache.latest_first().map(|it| &**it);
    let locator = Locator::new(renders.collect(), &session.scenario, &now);
    let ownership = &state.inventories.latest.ownership;
    let open = findings.open_with_related();
    for (finding, related) in open.filter(|(it, _)| it.severity > Severity::Note) {
        let mut ids = finding.subjects.iter().chain(related);
        let in_template = ids.find_map(|id| locator.of_object(id));
        // An object of the user's has no place in the chart.
        let is_users = (finding.subjects.first()).is_some_and(|id| ownership.is_users(id));
        if let Some(place) = in_template.or_else(|| locator.of_chart().filter(|_| !is_users)) {
            let number = finding.number;
            session.emit(Event::FindingLocated { number, place });
        }
    }
}

fn conclude_users(session: &Session, state: &mut WalkState) {
    state.data.doubts().for_each(|it| state.doubts.add(it));
    if session.runs_containers() {
        let (gaps, doubts) = state.packages.user_objects.conclude();
        gaps.into_iter().for_each(|it| session.emit(it));
        doubts
            .into_iter()
            .for_each(|it| state.doubts.add(Doubt::Operator(it)));
    }
}

fn conclude_doubts(session: &Session, state: &mut WalkState) -> Result<()> {
    let findings = &state.inventories.latest.findings;
    let rules = (session.config.fail_on).map(|least| findings.hanging_on_hooks(least));
    if let Some(rules) = rules.filter(|it| !it.is_empty()) {
        state.doubts.add(Doubt::SimulatedHook(rules));
    }
    if !session.plan.unfollowed.is_empty() {
        state
            .doubts
            .add(Doubt::Unfollowed(session.plan.unfollowed.join(" ")));
    }
    state.doubts.conclude(session)
}

fn apply_fail_on(config: &RunConfig, state: &WalkState) -> Result<()> {
    let Some(severity) = config.fail_on else {
        return Ok(());
    };
    let failing = state.inventories.latest.findings.failing(severity);
    if failing.is_empty() {
        return Ok(());
    }
    let count = counted(failing.len(), "open finding");
    let rules = listed(distinct(failing.iter().map(ToString::to_string)), 8);
    Err(WalkFailure::failed(format!(
        "The walk fails, since --fail-on {severity} does not allow {count}: {rules}."
    )))
}
