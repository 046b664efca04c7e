//! Tells the record what to mask in a plan, and what to leave readable.

use crate::package::search_values;
use crate::record::Recorder;
use crate::record::masking::Secrets;
use crate::scenario::Plan;

/// For text of the plan that is printed before its walk starts.
pub fn masked(text: &str, plan: &Plan) -> String {
    let recorder = Recorder::detached(Vec::new());
    learn(plan, &recorder);
    recorder.mask(text)
}

/// Call this before the record's first line, since the terminal cannot be masked later.
pub(super) fn learn(plan: &Plan, recorder: &Recorder) {
    let scenario = &plan.scenario;
    let packages = scenario.packages.iter();
    let packages =
        packages.flat_map(|(key, package)| package.release.iter().chain([key, &package.namespace]));
    recorder.learn_names(packages.chain([&plan.name, &plan.stem]).map(String::as_str));

    let mut secrets = Secrets::of_environment();
    secrets.values.extend(plan.secrets.iter().cloned());
    secrets.search_fields(&plan.vars());
    secrets.search_urls(plan.text());
    search_values(scenario, &mut secrets);
    recorder.learn_secrets(&secrets);

    // A var may have put a secret into one of these.
    let steps = scenario.all_steps().map(|step| &*step.name);
    let mut phrases = Vec::from_iter(steps.chain([&*scenario.title]));
    phrases.retain(|phrase| recorder.mask(phrase) == *phrase);
    recorder.learn_names(phrases);
}
