//! The walk's verdict, in the terms of the package's users.

use indexmap::IndexSet;

use super::phrases::by_severity;
use super::text::{capitalized, fraction, spelled, were};
use super::walk::{Step, Walk};
use crate::finding::SIMULATED_HOOK_ADVICE;
use crate::model::{ActionInfo, Operation, PackageInfo, Section, Severity, Status, Truth, listed};

impl Walk {
    /// One or two sentences, which follow the status.
    pub fn verdict(&self) -> String {
        let retried = IndexSet::<_>::from_iter(self.retried.iter().map(|name| format!("“{name}”")));
        match retried.len() {
            0 => self.outcome(),
            count => format!(
                "{} {} {} retried under --debug, on a cluster that the failure had changed, so walk it again to be sure.",
                self.outcome(),
                listed(retried, 5),
                were(count)
            ),
        }
    }

    fn outcome(&self) -> String {
        if !self.any_step_started() {
            return "No step ran.".into();
        }
        let is_stop =
            |step: &&Step| step.end.status != Status::Passed && !step.is_allowed_failure();
        let stop = self.failed_step().or(self.started_steps().find(is_stop));
        let mut harmful = self.open_findings_worst_first();
        harmful.retain(|it| it.severity > Severity::Note && !self.expects(it) && !self.accepts(it));
        let counts = by_severity(&harmful, spelled);
        if let Some(step) = stop {
            let has_more = harmful.len() > usize::from(self.refusal_of(step).is_some());
            let found = has_more.then(|| format!(" The walk found {counts}."));
            return self.failure(step) + &found.unwrap_or_default();
        }
        let found = match harmful.first().map(|it| it.severity) {
            Some(Severity::Error) => format!("but its users would meet {counts}"),
            Some(_) => format!("with {counts} to look at"),
            None if self
                .open_findings()
                .any(|it| it.severity > Severity::Note && self.accepts(it)) =>
            {
                "with only findings that are accepted".into()
            }
            None if self.open_findings().any(|it| it.severity > Severity::Note) => {
                "with only the findings that the scenario expects".into()
            }
            None if self.relies_on_a_simulated_hook() => {
                "but it relies on a hook that was only simulated, so walk it on kind to know".into()
            }
            None if !self.headlines().is_empty() => {
                "and later steps resolved what was found".into()
            }
            None => "and nothing was found that would hurt its users".into(),
        };
        let checks = self.steps.iter().flat_map(|step| &step.checks);
        let checks = match checks.filter(|it| it.truth == Truth::True).count() {
            0 => String::new(),
            1 => " The one check held.".into(),
            count => format!(" {} held.", fraction(count, count, "check")),
        };
        match self.abilities() {
            Some(abilities) => format!("{abilities}, {found}.{checks}"),
            None if harmful.is_empty() => format!("{}.{checks}", self.progress()),
            None => format!("Users would meet {counts}.{checks}"),
        }
    }

    /// Such a finding is only a note, but it may be a real fault.
    fn relies_on_a_simulated_hook(&self) -> bool {
        self.open_findings()
            .any(|it| it.advice == SIMULATED_HOOK_ADVICE)
    }

    fn progress(&self) -> String {
        let passed = self
            .steps
            .iter()
            .filter(|it| it.end.status == Status::Passed);
        match (passed.count(), self.steps.len()) {
            (1, 1) => "The one step passed".into(),
            (passed, total) => format!("{} passed", fraction(passed, total, "step")),
        }
    }

    /// `widgets 2.0.0 installs, upgrades from 1.0.0 and uninstalls`. `None` unless the steps
    /// after `setup` are about one release.
    fn abilities(&self) -> Option<String> {
        let done = self
            .steps
            .iter()
            .filter(|step| step.info.section != Section::Setup);
        let done = done.filter(|step| step.end.status == Status::Passed);
        let done = Vec::from_iter(done.flat_map(|step| self.package_actions(step)));
        let is_deploy =
            |it: &&(Operation, _)| matches!(it.0, Operation::Install | Operation::Upgrade);
        let ((_, first), (_, last)) = (done.iter().find(is_deploy)?, done.iter().rfind(is_deploy)?);
        done.iter()
            .all(|(_, it)| it.release == last.release)
            .then_some(())?;
        let upgrades = match &first.version {
            Some(version) if first.version != last.version => format!("upgrades from {version}"),
            _ => "upgrades".into(),
        };
        let mut failed = self
            .steps
            .iter()
            .filter(|it| it.went_wrong())
            .filter_map(|it| self.package_action(it));
        let has_two_versions =
            first.key != last.key && !failed.any(|(it, _)| it == Operation::Upgrade);
        let mut abilities = vec![
            (Operation::Install, "installs"),
            (Operation::Upgrade, &upgrades),
            (Operation::Rollback, "rolls back"),
            (Operation::Delete, "uninstalls"),
        ];
        abilities.retain(|(wanted, _)| {
            *wanted == Operation::Upgrade && has_two_versions
                || done.iter().any(|(it, _)| it == wanted)
        });
        let abilities = listed(abilities.iter().map(|(_, words)| words), 4);
        Some(format!("{} {abilities}", last.title()))
    }

    fn failure(&self, step: &Step) -> String {
        let place = format!(
            "step {} of {}, “{}”",
            step.number,
            self.steps.len(),
            step.info.name
        );
        let attempt = self
            .package_action(step)
            .filter(|_| self.refusal_of(step).is_some());
        match (step.end.status, attempt) {
            (Status::Skipped, _) => {
                format!("The walk could not test {place}, since no container runs here.")
            }
            (Status::Failed, Some((operation, package))) => {
                let earlier = self.steps.iter().take(step.number - 1).rev();
                let mut earlier = earlier.flat_map(|it| self.package_actions(it).into_iter().rev());
                let installed = earlier.find(|(_, it)| it.release == package.release);
                let from = installed.and_then(|(_, it)| it.version.as_ref());
                let from = from.filter(|&it| Some(it) != package.version.as_ref());
                let (title, release) = (package.title(), &package.release);
                match (operation, from.zip(package.version.as_ref())) {
                    (Operation::Delete, _) => format!("{title} cannot be uninstalled."),
                    (Operation::Restart, _) => format!("The pods of {title} cannot be restarted."),
                    (Operation::Rollback, _) => format!("The rollback to {title} fails."),
                    (_, Some((from, to))) => {
                        format!("{release} cannot be upgraded from {from} to {to}.")
                    }
                    (Operation::Install, _) if installed.is_none() => {
                        format!("{title} does not install here.")
                    }
                    (Operation::Install, _) => {
                        format!("{title} cannot be installed a second time.")
                    }
                    _ => format!("The upgrade to {title} fails."),
                }
            }
            _ if step.unmet_checks().next().is_some() => {
                format!("A check did not hold in {place}.")
            }
            (Status::Failed, None) => capitalized(&format!("{place}, failed.")),
            _ => format!("The walk stopped in {place}."),
        }
    }

    /// For a list, the last package that the step got to, which is the one that failed if any did.
    /// A script that fails does not say on which.
    pub(super) fn package_action(&self, step: &Step) -> Option<(Operation, &PackageInfo)> {
        let is_scripted = step.info.action.as_ref().is_some_and(|it| it.scripted);
        let mut all = self.package_actions(step);
        let is_the_last = step
            .acted_on
            .last()
            .is_none_or(|key| self.package(key).is_some());
        all.pop()
            .filter(|_| is_the_last && (all.is_empty() || !is_scripted))
    }

    /// An action that was meant to be refused shows nothing of what the package can do.
    pub(super) fn package_actions(&self, step: &Step) -> Vec<(Operation, &PackageInfo)> {
        let is_on_packages = |it: &&ActionInfo| {
            !it.expects_refusal && !matches!(it.operation, Operation::Apply | Operation::Remove)
        };
        let Some(action) = step.info.action.as_ref().filter(is_on_packages) else {
            return Vec::new();
        };
        let keys = match &step.acted_on[..] {
            [] => action.target.as_slice(),
            keys => keys,
        };
        keys.iter()
            .filter_map(|key| Some((action.operation, self.package(key)?)))
            .collect()
    }

    pub(super) fn package(&self, key: &str) -> Option<&PackageInfo> {
        self.packages.iter().find(|it| it.key == key)
    }
}
