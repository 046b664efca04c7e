//! What cleanup removes and what it leaves alone, with real files, locks and processes.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;

use serde_json::{Value, json};
use tempfile::TempDir;

use super::registry::{self, Registration};
use super::removal::clean_one;
use super::{State, marker, scratch};
use crate::process::{Cmd, Daemon, Env, Runner};
use crate::record::{Exit, Provider, Recorder, Teardown};

fn runner(env: Env) -> Runner {
    Runner::new(env, Recorder::detached(Vec::new()), Default::default())
}

/// A registered cluster with its scratch folder and one process.
struct Fixture {
    home: TempDir,
    owner: Option<Registration>,
    file: PathBuf,
    scratch: PathBuf,
    process: Daemon,
}

impl Fixture {
    fn new(walk: &str) -> Self {
        let home = TempDir::new().unwrap();
        let path = home.path();
        let owner = Registration::create(path, Provider::Local, None, walk, path).unwrap();
        let scratch = owner.entry().scratch.clone();
        let env = scratch::create(&scratch, &owner.entry().name).unwrap();
        Self {
            file: registry::files(home.path()).unwrap().remove(0),
            process: sleeper(env, &scratch),
            owner: Some(owner),
            home,
            scratch,
        }
    }

    fn state(&self) -> Option<State> {
        Some(registry::inspect(&self.file).unwrap()?.1)
    }

    /// A child of another test holds a copy of the lock between its fork and its exec.
    fn drop_owner(&mut self) {
        self.owner = None;
        while self.state() == Some(State::Live) {
            std::thread::yield_now();
        }
    }

    async fn clean(&self, include_kept: bool) -> Option<Teardown> {
        clean_one(&self.file, include_kept, &runner(Env::scrubbed())).await
    }
}

fn sleeper(env: Env, folder: &Path) -> Daemon {
    let sleep = Cmd::new("sleep").arg("600");
    runner(env).spawn(&sleep, &folder.join("log")).unwrap()
}

/// Ends it with SIGTERM, which is its exit status only if nothing killed it before.
async fn was_running(process: &mut Daemon) -> bool {
    process.stop(Duration::from_secs(30)).await;
    process.ended().await == Exit::Signal(15)
}

#[tokio::test]
async fn a_live_cluster_is_left_alone() {
    let mut fixture = Fixture::new("walk");
    let owner = fixture.owner.as_mut().unwrap();
    owner.update(|entry| entry.pending_nodes = 1).unwrap();
    assert_eq!(fixture.state(), Some(State::Live));
    assert_eq!(fixture.clean(true).await, None);
    assert!(fixture.scratch.exists() && was_running(&mut fixture.process).await);
}

#[tokio::test]
async fn two_cleans_remove_an_abandoned_cluster_once_and_nothing_else() {
    let mut fixture = Fixture::new("walk");
    let mut env = Env::scrubbed();
    let name = &fixture.owner.as_ref().unwrap().entry().name;
    env.set(marker::VARIABLE, format!("{name}-2"));
    let mut unrelated = sleeper(env, fixture.home.path());
    fixture.drop_owner();
    assert_eq!(fixture.state(), Some(State::Abandoned));

    let cleaned = tokio::join!(fixture.clean(false), fixture.clean(false));
    assert!(
        matches!(cleaned, (Some(Teardown::Removed { .. }), None)),
        "{cleaned:?}"
    );
    assert_eq!(fixture.process.ended().await, Exit::Signal(9));
    assert!(!fixture.scratch.exists() && !fixture.file.exists());
    assert!(was_running(&mut unrelated).await);
}

/// To us, macOS's own programs look like this script's: they seem to have no environment.
#[tokio::test]
async fn a_script_without_the_marker_is_killed_unless_its_id_may_have_been_reused() {
    for (age, is_killed) in [(0, true), (60, false)] {
        let mut fixture = Fixture::new("walk");
        let notes = fixture.scratch.join("process-groups");
        let mut env = Env::scrubbed();
        env.group_notes = Some(notes.clone());
        let script = Cmd::shell("sleep 600; true", &notes);
        let mut script = runner(env)
            .spawn(&script, &fixture.scratch.join("log"))
            .unwrap();
        let note = notes.read_dir().unwrap().next().unwrap().unwrap();
        let written = note.metadata().unwrap().modified().unwrap() - Duration::from_secs(age);
        fs::File::open(note.path())
            .unwrap()
            .set_modified(written)
            .unwrap();
        fixture.drop_owner();
        fixture.clean(false).await;
        assert_eq!(was_running(&mut script).await, !is_killed);
    }
}

#[test]
fn a_reservation_is_seen_by_other_walks_for_as_long_as_it_has_an_owner() {
    let mut fixture = Fixture::new("first");
    let home = fixture.home.path().to_owned();
    let mut second = Registration::create(&home, Provider::Local, None, "second", &home).unwrap();
    let is_alone = |live: Vec<registry::Entry>| live.iter().all(|it| it.inotify_instances == 0);
    assert!(
        fixture
            .owner
            .as_mut()
            .unwrap()
            .reserve(53, is_alone)
            .unwrap()
    );
    assert!(!second.reserve(53, is_alone).unwrap());
    fixture.drop_owner();
    assert!(second.reserve(53, is_alone).unwrap());
}

#[tokio::test]
async fn a_kept_cluster_is_removed_only_when_asked() {
    let mut fixture = Fixture::new("walk");
    let owner = fixture.owner.as_mut().unwrap();
    owner.update(|entry| entry.kept = true).unwrap();
    fixture.drop_owner();
    assert_eq!(fixture.clean(false).await, None);
    assert_eq!(fixture.state(), Some(State::Kept));
    assert!(matches!(
        fixture.clean(true).await,
        Some(Teardown::Removed { .. })
    ));
    assert_eq!(fixture.state(), None);
}

#[tokio::test]
async fn an_edited_entry_removes_nothing() {
    let mut fixture = Fixture::new("walk");
    fixture.drop_owner();
    let other = fixture.home.path().join("other");
    fs::create_dir(&other).unwrap();
    let original: Value = serde_json::from_slice(&fs::read(&fixture.file).unwrap()).unwrap();
    for edit in [
        json!({"scratch": other}),
        json!({"scratch": fixture.scratch.join("..")}),
        json!({"scratch": original["name"]}),
        json!({"name": "other", "scratch": other}),
        json!({"provider": "kind"}),
        json!({"format": 2}),
        json!({"kept": "perhaps"}),
    ] {
        let mut entry = original.as_object().unwrap().clone();
        entry.extend(edit.as_object().unwrap().clone());
        fs::write(&fixture.file, json!(entry).to_string()).unwrap();
        let cleaned = loop {
            if let Some(cleaned) = fixture.clean(true).await {
                break cleaned;
            }
        };
        assert!(matches!(cleaned, Teardown::Failed { .. }), "{edit}");
        assert!(other.exists() && fixture.scratch.exists(), "{edit}");
    }
    assert!(was_running(&mut fixture.process).await);
}

#[tokio::test]
async fn a_link_in_place_of_the_scratch_folder_is_not_followed() {
    let mut fixture = Fixture::new("walk");
    fixture.drop_owner();
    let other = fixture.home.path().join("other");
    fs::rename(&fixture.scratch, &other).unwrap();
    std::os::unix::fs::symlink(&other, &fixture.scratch).unwrap();
    fixture.clean(false).await.unwrap();
    assert!(other.join("kubeconfig").exists());
}

#[tokio::test]
async fn any_walk_name_gives_a_cluster_name_that_kind_and_clean_accept() {
    let valid = regex::Regex::new("^kindwalk(-[a-z0-9]+)+$").unwrap();
    for walk in ["", "../$(x) Ünï", &"abcdefghijklmnopqrstuvw-".repeat(9)] {
        let (entry, _) = registry::inspect(&Fixture::new(walk).file)
            .unwrap()
            .unwrap();
        let name = entry.name;
        assert!(valid.is_match(&name) && name.len() <= 49, "{name}");
    }
}

#[test]
fn a_version_1_entry_still_points_at_its_engine() {
    let home = TempDir::new().unwrap();
    let file = home.path().join("kindwalk-upgrade-1f3a9c07.json");
    fs::write(&file, include_str!("../../samples/cluster-v1.json")).unwrap();
    let adopted = Registration::adopt(&file).unwrap().unwrap();
    let entry = adopted.entry();
    assert!(entry.kept);
    assert_eq!(entry.scratch, Path::new("/tmp/kindwalk-upgrade-1f3a9c07"));

    let mut env = Env::scrubbed();
    env.set("DOCKER_CONTEXT", "another");
    entry.engine.as_ref().unwrap().apply_to(&mut env);
    assert_eq!(
        env.get("DOCKER_HOST").unwrap(),
        "unix:///run/user/1000/docker.sock"
    );
    assert_eq!(env.get("DOCKER_CONTEXT"), None);
}
