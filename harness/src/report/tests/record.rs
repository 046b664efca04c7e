//! Builds records by hand, on a clock that the test moves.

use chrono::{DateTime, TimeDelta, Utc};

use crate::kube::*;
use crate::record::*;

pub struct Record {
    pub entries: Vec<Entry>,
    now: DateTime<Utc>,
    step_started: DateTime<Utc>,
    commands: u64,
}

impl Record {
    pub fn new(info: WalkInfo) -> Self {
        let now = "2026-03-04T06:21:00Z".parse().unwrap();
        let mut record = Self {
            entries: Vec::new(),
            now,
            step_started: now,
            commands: 0,
        };
        record.emit(Event::WalkStarted(info));
        record
    }

    pub fn emit(&mut self, event: Event) {
        let at = self.now;
        self.entries.push(Entry::new(at, event));
    }

    pub fn spend(&mut self, work: Work, seconds: f64) {
        self.now += TimeDelta::milliseconds((seconds * 1000.0) as i64);
        self.emit(Event::Spent { work, seconds });
    }

    pub fn run(&mut self, line: &str, output: &str) {
        self.commands += 1;
        let (command, line, exit) = (self.commands, line.into(), Exit::Code(0));
        self.emit(Event::CommandStarted { command, line });
        let text = output.into();
        self.emit(Event::Output { command, text });
        self.emit(Event::CommandEnded { command, exit });
    }

    pub fn start(&mut self, index: usize) {
        self.step_started = self.now;
        self.emit(Event::StepStarted {
            index: StepId(index),
        });
    }

    pub fn hook(&mut self, phase: HookPhase, id: &str, outcome: HookOutcome) {
        self.emit(Event::Hook(HookEvent {
            package: "new".into(),
            phase,
            id: id.into(),
            outcome,
        }));
    }

    pub fn check(&mut self, expected: &str, seen: &str, truth: Truth) {
        self.emit(Event::Check(CheckResult {
            gaps: Vec::new(),
            expected: expected.into(),
            seen: seen.into(),
            truth,
            line: Some(42),
            seconds: 0.1,
        }));
    }

    pub fn end_step(&mut self, status: Status, problem: Option<&str>) {
        self.emit(Event::StepEnded(Conclusion {
            status,
            seconds: (self.now - self.step_started).as_seconds_f64(),
            problem: problem.map(Into::into),
        }));
    }

    pub fn end(mut self, status: Status, problem: Option<&str>) -> Vec<Entry> {
        self.emit(Event::WalkEnded(Conclusion {
            status,
            seconds: (self.now - self.entries[0].at).as_seconds_f64(),
            problem: problem.map(Into::into),
        }));
        self.entries
    }
}

pub fn step(name: &str, verb: Operation, target: &str, line: usize) -> StepInfo {
    StepInfo {
        allow_failure: false,
        name: name.into(),
        note: None,
        section: Section::Steps,
        action: Some(ActionInfo {
            operation: verb,
            target: Some(target.into()),
            phase: (verb == Operation::Hooks).then_some(HookPhase::PreUpgrade),
            without_hooks: verb == Operation::Upgrade,
            scripted: false,
            expects_refusal: false,
            compare_fresh: false,
            has_values: false,
        }),
        line: Some(line),
    }
}

pub fn change(kind: ChangeKind, id: &str) -> Change {
    Change {
        actors: Vec::new(),
        id: id.into(),
        change: kind,
        stable_id: None,
        generation: None,
        manager: None,
        fields: Vec::new(),
        field_count: 0,
    }
}

/// A change of one field, which moved the object to generation 2.
pub fn moved(id: &str, path: &str, before: Option<&str>, after: &str) -> Change {
    Change {
        generation: Some(2),
        manager: Some("kubectl".into()),
        fields: vec![FieldChange {
            path: path.into(),
            before: before.map(Into::into),
            after: Some(after.into()),
        }],
        field_count: 1,
        ..change(ChangeKind::Changed, id)
    }
}

pub fn pod(kind: ChangeKind, suffix: &str) -> Change {
    Change {
        stable_id: Some("pod/widgets/operator-*".into()),
        ..change(kind, &format!("pod/widgets/operator-{suffix}"))
    }
}

pub fn labels(kind: ChangeKind) -> Vec<Change> {
    let id = |n| format!("node-label/feature.example.org/cpu-{n}");
    (0..70).map(|n| change(kind, &id(n))).collect()
}

/// The record as it is stored, with `edit` applied to its text.
pub fn edited(entries: &[Entry], edit: impl Fn(String) -> String) -> Vec<Entry> {
    let text = edit(stored(entries));
    crate::record::parse(text.as_bytes(), "events.jsonl".as_ref()).unwrap()
}

pub fn stored(entries: &[Entry]) -> String {
    let line = |entry| serde_json::to_string(entry).unwrap() + "\n";
    entries.iter().map(line).collect()
}
