//! The walk's verdict: what was tried, on what, and what came of it. It claims no more than that.

use indexmap::IndexSet;

use super::tried::Tried;
use crate::record::{Aspect, Finding, Operation, Section, Severity, Standing, Status, Truth};
use crate::report::actions::Action;
use crate::report::phrases::{by_severity, configurations};
use crate::report::text::{capitalized, fraction, gist, spelled, were};
use crate::report::walk::{Step, Walk};
use crate::wording::listed;

impl Walk {
    /// `Passed on simulated nodes.`
    pub fn outcome(&self) -> String {
        let place = match self.provider.filter(|_| self.any_step_started()) {
            Some(provider) if self.runs_containers() => format!(" on {provider}"),
            Some(_) if self.has_only_api_server() => " on an API server".into(),
            Some(_) => " on simulated nodes".into(),
            None => String::new(),
        };
        capitalized(&format!("{}{place}.", self.end.status))
    }

    /// The outcome and the verdict.
    pub fn headline(&self) -> String {
        format!("{} {}", self.outcome(), self.verdict())
    }

    /// A few sentences, which follow the outcome.
    pub fn verdict(&self) -> String {
        let data = (self.has_rolled_back_over_data() && !self.has_tested_data()).then(|| {
            "The rollback crossed a major version, and the data was not part of it.".into()
        });
        let sentences = [self.lost_upgrade(), self.result(), data, self.retries()];
        Vec::from_iter(sentences.into_iter().flatten()).join(" ")
    }

    /// Why an audit that was meant to upgrade did not.
    pub fn lost_upgrade(&self) -> Option<String> {
        if let Some(why) = &self.previous_failure {
            return Some(format!("The upgrade was not tested, since {why}."));
        }
        let why = &self.info.earlier_tries.last()?.failure;
        self.is_audited_alone().then(|| {
            format!("The upgrade was not tested, since {why}. The new version was audited alone.")
        })
    }

    pub fn is_audited_alone(&self) -> bool {
        let mut planned = self.info.steps.iter().filter_map(|it| it.action.as_ref());
        !self.info.earlier_tries.is_empty() && planned.all(|it| it.operation != Operation::Upgrade)
    }

    fn retries(&self) -> Option<String> {
        let retried = IndexSet::<_>::from_iter(self.retried.iter().map(|name| format!("“{name}”")));
        let (were, names) = (were(retried.len()), listed(&retried, 5));
        (!retried.is_empty()).then(|| {
            format!("{names} {were} retried under --debug, on a cluster that the failure had changed, so walk it again to be sure.")
        })
    }

    fn result(&self) -> Option<String> {
        if self.end.status == Status::Unknown {
            let doubts = (self.end.problem.as_deref()).filter(|_| self.previous_failure.is_none());
            return doubts.map(|it| gist(it) + &self.other_findings(0));
        }
        if !self.any_step_started() {
            return Some("No step ran.".into());
        }
        let is_stop = |it: &&Step| it.end.status != Status::Passed && !it.is_allowed_failure();
        match self.failed_step().or(self.started_steps().find(is_stop)) {
            Some(step) => self.failures(step),
            None => {
                Some(self.findings_in_what_was_tried() + &self.data_read_back() + &self.checks())
            }
        }
    }

    /// Open, above a note, and neither expected nor accepted. The worst comes first.
    fn harmful(&self) -> Vec<&Finding> {
        let all = self.open_findings_worst_first().into_iter();
        let open = all
            .filter(|it| it.standing() == Standing::Open)
            .map(|it| &it.finding);
        open.filter(|it| it.severity > Severity::Note).collect()
    }

    /// Nothing if the verdict has told of as many already.
    fn other_findings(&self, told: usize) -> String {
        match self.harmful() {
            harmful if harmful.len() > told => {
                format!(" The walk found {}.", by_severity(&harmful, spelled))
            }
            _ => String::new(),
        }
    }

    /// What the steps found with the packages' own values, and then what explorations did with others.
    fn findings_in_what_was_tried(&self) -> String {
        let tried = self.tried();
        let only_explores = |it: &Step| {
            it.info.section == Section::Setup || it.operation() == Some(Operation::Explore)
        };
        match self.findings_in_options(&tried) {
            None => self.findings_in_steps(&tried),
            Some(options) if self.steps.iter().all(only_explores) => {
                format!("{options} It was not installed.")
            }
            Some(options) => format!("{} {options}", self.findings_in_steps(&tried)),
        }
    }

    fn findings_in_options(&self, tried: &[Tried]) -> Option<String> {
        let titles = IndexSet::<_>::from_iter(self.explorations().map(|it| it.title()));
        let only_values = self.explorations().all(|it| it.only_own_values);
        let noun = if only_values { "values" } else { "options" };
        let subject = match (tried, titles.first()?) {
            ([only], title) if titles.len() == 1 && only.package.title() == *title => {
                format!("Its {noun}")
            }
            _ => format!("The {noun} of {}", listed(&titles, 4)),
        };
        let count = self.explorations().map(|it| it.reach.configurations).sum();
        let (old, new): (Vec<_>, Vec<_>) = (self.harmful().into_iter())
            .filter(|it| it.is_of_options())
            .partition(|it| it.options.preexisting);
        let mut found = match old.is_empty() || !new.is_empty() {
            true => self.found(Finding::is_of_options, &new),
            false => "nothing new".into(),
        };
        if !old.is_empty() {
            let (count, versions) = (by_severity(&old, spelled), self.old_versions());
            found += &format!(", beside {count} that {versions} has too");
        }
        let were_checked = only_values && !self.has_stated_gap(Aspect::Options);
        Some(match count {
            0 if old.is_empty() && new.is_empty() && !were_checked => {
                format!("{subject} were not tried.")
            }
            0 => format!("{subject}: {found}."),
            count => format!("{subject}, in {}: {found}.", configurations(count)),
        })
    }

    /// `two warnings`. `harmful` are those of the findings that `is_counted` takes.
    fn found(&self, is_counted: fn(&Finding) -> bool, harmful: &[&Finding]) -> String {
        let has = |standing| {
            let mut open = self.open_findings().filter(|it| is_counted(&it.finding));
            open.any(|it| it.finding.severity > Severity::Note && it.standing() == standing)
        };
        if !harmful.is_empty() {
            by_severity(harmful, spelled)
        } else if has(Standing::Accepted) {
            "only findings that are accepted".into()
        } else if has(Standing::Expected) {
            "only the findings that the scenario expects".into()
        } else if self.headlines().iter().any(|it| is_counted(it.finding)) {
            "only findings that later steps resolved".into()
        } else {
            "no finding above a note".into()
        }
    }

    fn findings_in_steps(&self, tried: &[Tried]) -> String {
        let mut harmful = self.harmful();
        harmful.retain(|it| !it.is_of_options());
        let found = self.found(|it| !it.is_of_options(), &harmful);
        match tried {
            [only] => format!("{}: {found} in {}.", only.subject(), only.stages()),
            [] if harmful.is_empty() => format!("{}.", self.progress()),
            [] => format!("{}, with {found}.", self.progress()),
            several => {
                let titles = listed(several.iter().map(|it| it.package.title()), 4);
                format!("{titles}: {found}. {}.", self.progress())
            }
        }
    }

    fn checks(&self) -> String {
        let checks = self.steps.iter().flat_map(|step| &step.checks);
        let held = checks.clone().filter(|it| it.truth == Truth::True);
        match (held.count(), checks.count()) {
            (_, 0) => String::new(),
            (1, 1) => " The one check held.".into(),
            (held, total) => format!(" {} held.", fraction(held, total, "check")),
        }
    }

    fn progress(&self) -> String {
        let passed = (self.steps.iter()).filter(|it| it.end.status == Status::Passed);
        match (passed.count(), self.steps.len()) {
            (1, 1) => "The one step passed".into(),
            (passed, total) => format!("{} passed", fraction(passed, total, "step")),
        }
    }

    /// The first step that failed, and the names of the others.
    fn failures(&self, first: &Step) -> Option<String> {
        let others = self.failed_steps().filter(|it| it.number != first.number);
        let others = Vec::from_iter(others.map(|it| format!("“{}”", it.info.name)));
        let is_first_install = self.actions().all(|it| it.step.number >= first.number);
        let mut text = match self.previous_failure.is_some() && is_first_install {
            true => String::new(),
            false => self.failure(first),
        };
        text.extend(self.rescue(first).map(|it| format!(" {it}")));
        if !others.is_empty() {
            text += &format!(" {} did not pass either.", listed(others, 5));
        }
        let refusals = self.failed_steps().filter_map(|it| self.refusal_of(it));
        text += &self.other_findings(refusals.count());
        Some(text.trim().to_owned()).filter(|it| !it.is_empty())
    }

    /// What came of a rollback right after an upgrade that failed.
    fn rescue(&self, failed: &Step) -> Option<String> {
        let mut actions = self
            .actions()
            .skip_while(|it| it.step.number != failed.number);
        actions.next()?;
        // The step also fails if only its fresh install does.
        (self.refusal_of(failed)?.scope.action == Some(Operation::Upgrade)).then_some(())?;
        let back = actions
            .next()
            .filter(|it| it.operation == Operation::Rollback)?;
        let is_left = |it: &&Finding| {
            back.step.raised.contains(&it.number) || it.rule.as_str() == "data-deleted"
        };
        let mut serious = self
            .open_findings()
            .map(|it| &it.finding)
            .filter(|it| it.severity > Severity::Note);
        let outcome = match (back.has_passed(), serious.find(is_left)) {
            (false, _) => "fails too".into(),
            (true, Some(it)) => format!("goes through, but leaves `{}`", it.rule),
            (true, None) => "rescues the release".into(),
        };
        Some(format!("A rollback to {} {outcome}.", back.package.title()))
    }

    fn failure(&self, step: &Step) -> String {
        let (number, total, name) = (step.number, self.steps.len(), &step.info.name);
        let place = format!("step {number} of {total}, “{name}”");
        let attempt = self.package_action(step).zip(self.refusal_of(step));
        match (step.end.status, attempt) {
            (Status::Skipped, _) => {
                let why = match self.has_stated_gap(Aspect::Cluster) {
                    true => "this cluster lacks what the package needs",
                    false => "no container runs here",
                };
                format!("The walk could not test {place}, since {why}.")
            }
            (Status::Failed, Some((action, refusal))) => {
                let tried = self.tried();
                let values = tried.iter().find(|it| it.package.key == action.package.key);
                let values = values.map(Tried::values).unwrap_or_default();
                format!("{}{values}.", self.refused(&action, refusal))
            }
            _ if step.unmet_checks().next().is_some() => {
                format!("A check did not hold in {place}.")
            }
            (Status::Failed, None) => capitalized(&format!("{place}, failed.")),
            _ => format!("The walk stopped in {place}."),
        }
    }

    fn refused(&self, action: &Action, refusal: &Finding) -> String {
        let package = action.package;
        let earlier = self.steps.iter().take(action.step.number - 1).rev();
        let mut earlier = earlier.flat_map(|it| self.package_actions(it).into_iter().rev());
        let installed = earlier.find(|it| it.package.release == package.release);
        let from = installed.as_ref().and_then(|it| action.leaves(it.package));
        let (title, release) = (package.title(), &package.release);
        let is_fresh_install = action.operation == Operation::Upgrade
            && refusal.scope.action == Some(Operation::Install);
        match (action.operation, from.zip(package.version.as_ref())) {
            _ if refusal.scope.fails_to_render => format!("{title} does not render"),
            _ if is_fresh_install => format!("A fresh install of {title} fails"),
            (Operation::Delete, _) => format!("{title} cannot be uninstalled"),
            (Operation::Restart, _) => format!("The pods of {title} cannot be restarted"),
            (Operation::Rollback, _) => format!("The rollback to {title} fails"),
            (Operation::Reapply, _) => format!("{title} cannot be applied a second time"),
            (Operation::Install, _) if installed.is_none() => {
                format!("{title} does not install here")
            }
            (Operation::Upgrade, Some((from, to))) => {
                format!("{release} cannot be upgraded from {from} to {to}")
            }
            (Operation::Install, _) => format!("{title} cannot be installed a second time"),
            _ => format!("The upgrade to {title} fails"),
        }
    }
}
