//! The steps of an audit. Each needs only what it cannot do without, so one failure hides little.

use std::time::Duration;

use crate::scenario::{Action, Delete, Deploy, ObjectSource, Objects, Source, Step, TestOrRestart};

const INSTALL: &str = "Install";
const RESTART: &str = "Restart its pods";
const ROLLBACK: &str = "Roll back";
const DELETE: &str = "Delete";
const REINSTALL: &str = "Install over what the delete left";
/// The package's webhooks may answer a moment after its pods are ready.
const RETRY_OBJECTS: Duration = Duration::from_secs(15);

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Stage {
    Reapply,
    Fresh,
    Test,
    Restart,
    Rollback,
    Reinstall,
}

pub(super) struct Stages<'a> {
    pub has_upgrade: bool,
    pub objects: &'a [Source],
    pub namespace: Option<&'a str>,
    pub skip: &'a [Stage],
    pub timeout: Option<Duration>,
}

impl Stages<'_> {
    /// The keys of the package that is installed first, and of the one that is deleted.
    pub fn packages(&self) -> (&'static str, &'static str) {
        match self.has_upgrade {
            true => ("old", "new"),
            false => ("package", "package"),
        }
    }

    pub fn prerequisite(&self, key: &str) -> Step {
        let name = format!("Install the prerequisite {key}");
        self.step(&name, Action::Install(Deploy::new(key)), &[])
    }

    pub fn steps(&self) -> Result<Vec<Step>, String> {
        let (first, last) = self.packages();
        let install = || Action::Install(Deploy::new(first));
        let upgrade = || Action::Upgrade(Deploy::new(last));
        let optional = || TestOrRestart {
            package: last.into(),
            optional: true,
            helm_args: Vec::new(),
        };
        let mut steps = vec![self.step(INSTALL, install(), &[])];
        for (source, number) in self.objects.iter().zip(1..) {
            steps.push(self.apply(source, number)?);
        }
        // If only the old version cannot be applied twice, that is mended.
        let again = self.stage(Stage::Reapply, "Apply it again", install(), &[INSTALL]);
        steps.extend(again.map(|step| Step {
            allow_failure: self.has_upgrade,
            ..step
        }));
        let mut deployed = INSTALL;
        if self.has_upgrade {
            let mut deploy = Deploy::new(last);
            deployed = "Upgrade";
            if !self.skip.contains(&Stage::Fresh) {
                (deployed, deploy.compare_fresh) = (
                    "Upgrade, and compare with a fresh install",
                    Some(Vec::new()),
                );
            }
            steps.push(self.step(deployed, Action::Upgrade(deploy), &[INSTALL]));
            steps.extend(self.stage(
                Stage::Reapply,
                "Apply the new version again",
                upgrade(),
                &[deployed],
            ));
        }
        steps.extend(self.stage(
            Stage::Test,
            "Run its tests",
            Action::Test(optional()),
            &[deployed],
        ));
        // Their failures are warnings, so `--fail-on` decides.
        let as_trial = |step| Step {
            allow_failure: true,
            is_trial: true,
            ..step
        };
        let restart = self.stage(
            Stage::Restart,
            RESTART,
            Action::Restart(optional()),
            &[deployed],
        );
        // With the pods down, a rollback would be blamed for that.
        let running = if restart.is_some() { RESTART } else { deployed };
        steps.extend(restart.map(as_trial));
        if self.has_upgrade {
            let back = Action::Rollback(Deploy::new(first));
            steps.extend(
                self.stage(Stage::Rollback, ROLLBACK, back, &[running])
                    .map(as_trial),
            );
            let again = self.stage(Stage::Rollback, "Upgrade again", upgrade(), &[ROLLBACK]);
            steps.extend(again.map(|step| Step {
                is_trial: true,
                ..step
            }));
        }
        Ok(steps)
    }

    pub fn finally(&self) -> Vec<Step> {
        let (_, last) = self.packages();
        let delete = || {
            Action::Delete(Delete {
                optional: true,
                ..Delete::new(last)
            })
        };
        let reinstall = [
            self.stage(
                Stage::Reinstall,
                REINSTALL,
                Action::Install(Deploy::new(last)),
                &[INSTALL, DELETE],
            ),
            self.stage(Stage::Reinstall, "Delete again", delete(), &[REINSTALL]),
        ];
        let reinstall = reinstall.into_iter().flatten().map(|step| Step {
            is_trial: true,
            // Its finding says how bad a failure is.
            allow_failure: step.name == REINSTALL,
            ..step
        });
        [self.step(DELETE, delete(), &[])]
            .into_iter()
            .chain(reinstall)
            .collect()
    }

    fn apply(&self, source: &Source, number: usize) -> Result<Step, String> {
        let from = match source {
            Source::Manifests(files) => ObjectSource::Files(files.clone()),
            Source::Kustomize(location) => ObjectSource::Kustomize(location.clone()),
            Source::Chart(_) | Source::Render(_) => {
                return Err("--objects takes manifests or a kustomization, not a chart".into());
            }
        };
        let objects = Objects {
            from,
            namespace: self.namespace.map(str::to_owned),
            server_side: false,
        };
        let name = match self.objects.len() {
            1 => "Apply the user's objects".to_owned(),
            count => format!("Apply the user's objects, {number} of {count}"),
        };
        Ok(Step {
            retry: Some(RETRY_OBJECTS),
            ..self.step(&name, Action::Apply(objects), &[INSTALL])
        })
    }

    fn stage(&self, stage: Stage, name: &str, action: Action, needs: &[&str]) -> Option<Step> {
        (!self.skip.contains(&stage)).then(|| self.step(name, action, needs))
    }

    fn step(&self, name: &str, action: Action, needs: &[&str]) -> Step {
        let step = Step::new(name, action);
        Step {
            needs: needs
                .iter()
                .map(|&name| crate::record::StepRef {
                    name: name.into(),
                    ..Default::default()
                })
                .collect(),
            timeout: self.timeout.unwrap_or(step.timeout),
            ..step
        }
    }
}
