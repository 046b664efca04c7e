use crate::complaint::TemplateError;
use crate::finding::rules::prelude::*;

pub static RULE: Rule = Rule {
    id: "reuse-values-fails",
    severity: Severity::Note,
    summary: "The upgrade does not render under `--reuse-values`",
    example: "Version 2 reads `.Values.metrics.enabled`. Under `--reuse-values` Helm uses the old chart's defaults, which have no `metrics`.",
    advice: "Read new values so that they may be missing, as in `(.Values.metrics).enabled`, or have the upgrade guide say to use `--reset-then-reuse-values`.",
    judge: Judge::Step(judge),
    ..Rule::DEFAULTS
};

fn judge(facts: &Facts) -> Outcome {
    let step = facts.package?;
    let error = step.dry_runs.reuse_values.clone()?;
    let found = error.map(|it| (step.declared.installation.id(), DoesNotRender(it)));
    Some(vec![Draft::of(found)])
}

#[derive(Clone, Debug, PartialEq)]
struct DoesNotRender(TemplateError);

impl Violation for DoesNotRender {
    fn word(all: &[(Id, Self)], _: &()) -> Text {
        let (_, Self(error)) = &all[0];
        let why = error.on_one_line();
        let message = format!("`helm upgrade --reuse-values` does not render: {why}.");
        Text::new(message, error.lines())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::finding::fixture::{Package, Review, Walk};

    fn upgrade(dry_run: Result<(), &str>) -> Review {
        let dry_run = Some(dry_run.err().and_then(TemplateError::find));
        Walk::new()
            .upgrade(&Package::new("{}"))
            .with(|step| step.dry_runs.reuse_values = dry_run)
            .end()
    }

    #[test]
    fn a_template_meets_a_missing_value() {
        upgrade(Err("Error: UPGRADE FAILED: app/templates/all.yaml:4:27\n  executing at <.Values.metrics.enabled>:\n    nil pointer")).assert_finding(
            &RULE,
            &["release/default/app"],
            "`helm upgrade --reuse-values` does not render: app/templates/all.yaml:4:27 executing at <.Values.metrics.enabled>: nil pointer.",
        );
    }

    #[test]
    fn a_dry_run_that_passes_or_fails_for_another_reason_raises_nothing() {
        upgrade(Ok(())).assert_near_miss(&RULE);
        upgrade(Err("Error: UPGRADE FAILED: resource mapping not found")).assert_near_miss(&RULE);
    }
}
