//! The one writer of a walk's record.

use std::borrow::Cow;
use std::collections::HashMap;
use std::fs::File;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use chrono::{SubsecRound, Utc};
use parking_lot::Mutex;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::kube::items;
use crate::record::masking::{Redactor, Secrets};
use crate::record::{Entry, Event, Wait};

/// Follows a walk as it runs. All that it gets is masked.
pub trait Observer: Send + Sync {
    fn entry(&self, entry: &Entry);

    /// The record so far was written again, with secrets masked that were learnt late.
    fn rewritten(&self, _entries: &[Entry]) {}

    /// What the walk is waiting for now.
    fn waiting(&self, _wait: &Wait) {}
}

/// A handle on the record. Writing never fails at the call: ask [`Recorder::failure`].
#[derive(Clone)]
pub struct Recorder {
    state: Arc<Mutex<State>>,
    observers: Arc<[Arc<dyn Observer>]>,
    cluster: Option<String>,
    /// `Some` while the events of this handle and its clones are deferred.
    deferred: Arc<Mutex<Option<Vec<Entry>>>>,
}

#[derive(Default)]
struct State {
    file: Option<(PathBuf, File)>,
    redactor: Redactor,
    learnt_since_scrub: bool,
    /// How many entries were appended.
    count: usize,
    commands: u64,
    /// The originals of the entries that masking changed, by position. Once a shape has masked a
    /// part of a value, the rest could not be recognised if it turns out to be a Secret's.
    unmasked: HashMap<usize, Entry>,
    failure: Option<String>,
}

impl Recorder {
    pub fn create(path: &Path, observers: Vec<Arc<dyn Observer>>) -> io::Result<Self> {
        let file = File::options().append(true).create_new(true).open(path)?;
        let recorder = Self::detached(observers);
        recorder.state.lock().file = Some((path.to_owned(), file));
        Ok(recorder)
    }

    /// A recorder with no file, for work outside a walk.
    pub fn detached(observers: Vec<Arc<dyn Observer>>) -> Self {
        Self {
            state: Arc::default(),
            observers: observers.into(),
            cluster: None,
            deferred: Arc::default(),
        }
    }

    /// A handle on the same record, whose events name the cluster.
    pub fn for_cluster(&self, name: &str) -> Self {
        self.learn_names([name]);
        Self {
            cluster: Some(name.to_owned()),
            ..self.clone()
        }
    }

    /// A handle on the same record, which is deferred without this one.
    pub fn apart(&self) -> Self {
        Self {
            deferred: Arc::default(),
            ..self.clone()
        }
    }

    /// Keeps events back until [`Recorder::resume`], so that work in the background does not seem to
    /// be a part of the step that runs meanwhile. They keep their times.
    pub fn defer(&self) {
        self.deferred.lock().get_or_insert_default();
    }

    pub fn resume(&self) {
        let mut deferred = self.deferred.lock();
        for entry in deferred.take().unwrap_or_default() {
            self.append(&entry);
        }
    }

    pub fn emit(&self, event: impl Into<Event>) {
        let event = event.into();
        // A script may spell out a password, and print it later with no key beside it.
        if let Event::CommandStarted { line, .. } = &event {
            let mut secrets = Secrets::default();
            secrets.search_text(line);
            self.learn_secrets(&secrets);
        }
        let entry = Entry {
            on_cluster: self.cluster.clone(),
            ..Self::stamp(event)
        };
        match &mut *self.deferred.lock() {
            Some(deferred) => deferred.push(entry),
            None => self.append(&entry),
        }
    }

    pub fn stamp(event: Event) -> Entry {
        Entry::new(Utc::now().trunc_subsecs(3), event)
    }

    pub fn append(&self, entry: &Entry) {
        let masked = self.state.lock().append(entry);
        if let Some(entry) = masked {
            self.notify(|observer| observer.entry(&entry));
        }
    }

    pub fn notice(&self, text: impl Into<String>) {
        self.emit(Event::Notice { text: text.into() });
    }

    pub fn waiting(&self, wait: impl Into<Wait>) {
        if self.deferred.lock().is_none() {
            let mut wait = wait.into();
            (wait.what, wait.details) = (self.mask(&wait.what), self.mask(&wait.details));
            self.notify(|observer| observer.waiting(&wait));
        }
    }

    pub fn next_command(&self) -> u64 {
        let commands = &mut self.state.lock().commands;
        *commands += 1;
        *commands
    }

    pub fn learn_secret(&self, secret: &[u8]) {
        let mut state = self.state.lock();
        state.learnt_since_scrub |= state.redactor.learn(secret);
    }

    pub fn learn_secrets(&self, secrets: &Secrets) {
        let mut state = self.state.lock();
        state.learnt_since_scrub |= state.redactor.learn_all(secrets);
    }

    /// These stay readable, even if a Secret holds the same word.
    pub fn learn_names<'a>(&self, names: impl IntoIterator<Item = &'a str>) {
        let known = &mut self.state.lock().redactor.names;
        names.into_iter().for_each(|name| known.insert(name));
    }

    pub fn mask(&self, text: &str) -> String {
        self.state.lock().redactor.mask(text)
    }

    /// The entry with all that is known by now masked.
    pub fn masked(&self, entry: &Entry) -> Option<Entry> {
        self.state.lock().masked(entry).ok().map(Cow::into_owned)
    }

    /// Masks, in what is already written, secrets that were learnt only later. This is the one
    /// exception to append-only. Returns whether the file changed.
    pub fn scrub(&self) -> bool {
        let mut state = self.state.lock();
        if !std::mem::take(&mut state.learnt_since_scrub) {
            return false;
        }
        let Ok(Some(entries)) = state.rewrite().inspect_err(|error| state.fail(error)) else {
            return false;
        };
        drop(state);
        self.notify(|observer| observer.rewritten(&entries));
        true
    }

    /// Why the record could not be written, if so.
    pub fn failure(&self) -> Option<String> {
        self.state.lock().failure.clone()
    }

    fn notify(&self, call: impl FnMut(&Arc<dyn Observer>)) {
        self.observers.iter().for_each(call);
    }
}

impl State {
    fn append<'a>(&mut self, entry: &'a Entry) -> Option<Cow<'a, Entry>> {
        let masked = self.masked(entry).inspect_err(|e| self.fail(e)).ok()?;
        if *masked != *entry && self.file.is_some() {
            self.unmasked.insert(self.count, entry.clone());
        }
        self.count += 1;
        // After a failed write the file may end in half a line, and must stay that way.
        if let (None, Some((_, file))) = (&self.failure, &mut self.file)
            && let Err(error) = line(&masked).and_then(|line| file.write_all(&line))
        {
            self.fail(&error);
        }
        Some(masked)
    }

    fn masked<'a>(&mut self, entry: &'a Entry) -> io::Result<Cow<'a, Entry>> {
        // As one JSON value, the changes of a large step would take ten times their memory.
        if let Event::Changes { changes, summary } = &entry.event
            && self.is_clean(summary)
            && changes.iter().all(|change| self.is_clean(change))
        {
            return Ok(Cow::Borrowed(entry));
        }
        let mut value = serde_json::to_value(entry)?;
        self.redactor.mask_event(&mut value);
        let masked = Entry::deserialize(&value).or_else(|_| {
            let mut readable = serde_json::to_value(entry)?;
            take_what_stays_readable(&mut readable, &value, "");
            Entry::deserialize(readable)
        });
        Ok(Cow::Owned(masked?))
    }

    fn is_clean(&mut self, part: &impl Serialize) -> bool {
        serde_json::to_value(part).is_ok_and(|mut value| !self.redactor.mask_event(&mut value))
    }

    fn rewrite(&mut self) -> io::Result<Option<Vec<Entry>>> {
        let Some(path) = self.file.as_ref().map(|(path, _)| path.clone()) else {
            return Ok(None);
        };
        let entries = super::read(&path).map_err(io::Error::other)?;
        let mut masked = Vec::with_capacity(entries.len());
        for (position, written) in entries.iter().enumerate() {
            let source = self.unmasked.get(&position).unwrap_or(written).clone();
            let entry = self.masked(&source)?.into_owned();
            if entry != source {
                self.unmasked.insert(position, source);
            }
            masked.push(entry);
        }
        if masked == entries {
            return Ok(None);
        }
        let temporary = path.with_extension("draft");
        let write = |to: &Path| {
            let mut file = File::create(to)?;
            for entry in &masked {
                file.write_all(&line(entry)?)?;
            }
            io::Result::Ok(file)
        };
        let replaced =
            write(&temporary).and_then(|f| std::fs::rename(&temporary, &path).map(|()| f));
        // With no room for a second copy, it is better to risk the record than to keep a secret.
        let file = replaced.or_else(|_| {
            let _ = std::fs::remove_file(&temporary);
            write(&path)
        })?;
        self.file = Some((path, file));
        Ok(Some(masked))
    }

    fn fail(&mut self, error: &io::Error) {
        let path = self.file.as_ref().map(|(path, _)| path.as_path());
        self.failure.get_or_insert(format!(
            "cannot write {}: {error}. Free some space, or choose another folder with --out.",
            path.unwrap_or("the record".as_ref()).display()
        ));
    }
}

/// A secret may be one of the words that the record's own types are stored as. Those are kept.
fn take_what_stays_readable(entry: &mut Value, masked: &Value, pointer: &str) {
    let Some(place) = entry.pointer_mut(pointer).filter(|it| *it != masked) else {
        return;
    };
    let original = std::mem::replace(place, masked.clone());
    if Entry::deserialize(&*entry).is_ok() {
        return;
    }
    (entry.pointer_mut(pointer).into_iter()).for_each(|it| it.clone_from(&original));
    for (index, item) in items(masked).iter().enumerate() {
        take_what_stays_readable(entry, item, &format!("{pointer}/{index}"));
    }
    for (key, field) in masked.as_object().into_iter().flatten() {
        take_what_stays_readable(entry, field, &format!("{pointer}/{key}"));
    }
}

fn line(entry: &Entry) -> io::Result<Vec<u8>> {
    let mut line = serde_json::to_vec(entry)?;
    line.push(b'\n');
    Ok(line)
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn an_event_names_its_cluster() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("events.jsonl");
        let recorder = Recorder::create(&path, Vec::new()).unwrap();
        recorder.for_cluster("first").notice("a");
        recorder.for_cluster("second").notice("b");
        recorder.notice("c");
        let entries = crate::record::read(&path).unwrap();
        let clusters: Vec<_> = entries.iter().map(|e| e.on_cluster.as_deref()).collect();
        assert_eq!(clusters, [Some("first"), Some("second"), None]);
    }

    #[test]
    fn deferred_events_come_later_and_are_masked_with_what_is_known_then() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("events.jsonl");
        let recorder = Recorder::create(&path, Vec::new()).unwrap();
        let background = recorder.apart();
        background.defer();
        background.for_cluster("second").notice("early swordfish");
        recorder.notice("a step");
        recorder.learn_secret(b"swordfish");
        background.resume();
        background.notice("late");
        let entries = crate::record::read(&path).unwrap();
        let events = Vec::from_iter(entries.into_iter().map(|entry| entry.event));
        let notice = |text: &str| Event::Notice { text: text.into() };
        assert_eq!(events, ["a step", "early [masked]", "late"].map(notice));
    }

    #[test]
    fn one_secret_among_many_changes_is_masked() {
        let change = |after: &str| {
            let field = json!({"path": "data.a", "before": null, "after": after});
            json!({"id": "configmap/a/b", "change": "changed", "fields": [field]})
        };
        let changes = |last: &str| Event::Changes {
            changes: serde_json::from_value(json!([change("plain"), change(last)])).unwrap(),
            summary: Default::default(),
        };
        let recorder = Recorder::detached(Vec::new());
        recorder.learn_secret(b"swordfish");
        let masked = |event| recorder.masked(&Recorder::stamp(event)).unwrap().event;
        assert_eq!(masked(changes("swordfish")), changes("[masked]"));
        assert_eq!(masked(changes("harmless")), changes("harmless"));
    }

    #[test]
    fn a_secret_that_is_a_word_of_the_format_leaves_the_record_whole() {
        let clues = |line: &str| {
            let clue = json!({"about": "pod/a/b", "source": "conditions", "lines": [line]});
            let clues = serde_json::from_value(json!([clue])).unwrap();
            Event::Clues { clues }
        };
        let recorder = Recorder::detached(Vec::new());
        recorder.learn_secret(b"conditions");
        let masked = recorder.masked(&Recorder::stamp(clues("it is conditions")));
        assert_eq!(masked.unwrap().event, clues("it is [masked]"));
    }

    #[test]
    fn a_secret_learnt_late_is_scrubbed_and_appending_goes_on() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("events.jsonl");
        let recorder = Recorder::create(&path, Vec::new()).unwrap();
        recorder.notice("it is swordfish");
        recorder.notice("password: halfway there");
        recorder.learn_secret(b"swordfish");
        recorder.learn_secret(b"halfway there");
        assert!(recorder.scrub());
        recorder.notice("still swordfish");
        let events: Vec<_> = crate::record::read(&path)
            .unwrap()
            .into_iter()
            .map(|e| e.event)
            .collect();
        let notice = |text: &str| Event::Notice { text: text.into() };
        assert_eq!(
            events,
            ["it is [masked]", "password: [masked]", "still [masked]"].map(notice)
        );
    }
}
