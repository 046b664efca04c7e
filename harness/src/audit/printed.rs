//! A scenario as text that can be shared: it names the variables that hold its logins, and holds no secret.

use std::collections::BTreeSet;

use indexmap::{IndexMap, IndexSet};

use crate::package::search_values;
use crate::record::masking::{MASK, Redactor, Secrets, UrlLogin, without_login};
use crate::scenario::{Access, Chart, Scenario, Source};
use crate::yaml::{self, Yaml};

/// Comments above the scenario say what it needs in order to run.
pub fn printed(mut scenario: Scenario, known: &BTreeSet<String>) -> Result<String, String> {
    let mut lines = Vec::from_iter(take_out_logins(&mut scenario).into_iter().map(
        |(url, (user, password))| format!("# Set {user} and {password} to the login for {url}."),
    ));
    let mut secrets = Secrets::of_environment();
    secrets.values.extend(known.iter().cloned());
    search_values(&scenario, &mut secrets);
    let mut text = scenario.to_yaml()?;
    secrets.search_urls(&text);
    let original: Yaml = yaml::typed(text.as_bytes())?;
    let mut masked = original.clone();
    let mut redactor = Redactor::knowing(&secrets);
    mask(&mut masked, false, &secrets, &mut redactor);
    if masked != original {
        text = yaml::to_yaml(&masked)?;
        lines.push(format!(
            "# Put the secret back in the place of each {MASK}."
        ));
    }
    lines.push(text.trim_end().to_owned());
    Ok(lines.join("\n"))
}

/// Moves each chart URL's login to variables. Returns the names of all logins' variables, by URL.
fn take_out_logins(scenario: &mut Scenario) -> IndexMap<String, (String, String)> {
    let (mut logins, mut variables) = (IndexSet::new(), IndexMap::new());
    let mut take_out = |url: &mut String, access: &mut Access| {
        if let Some(login) = UrlLogin::of(url)
            && let Some(password) = login.password()
        {
            let (index, _) = logins.insert_full((login.user().into_owned(), password.into_owned()));
            let variable = |prefix| format!("{prefix}_{}", index + 1);
            access.username_env.get_or_insert(variable("CHART_USER"));
            (access.password_env).get_or_insert(variable("CHART_PASSWORD"));
            *url = without_login(url);
        }
        let names = access.username_env.clone().zip(access.password_env.clone());
        variables.extend(names.map(|names| (without_login(url), names)));
    };
    for package in scenario.packages.values_mut() {
        if let Source::Chart(Chart::Remote(chart)) = &mut package.source {
            let url = chart.repo.as_mut().unwrap_or(&mut chart.reference);
            take_out(url, &mut package.access);
        }
        for repository in &mut package.repositories {
            take_out(&mut repository.url, &mut repository.access);
        }
    }
    variables
}

/// Only Helm's values and URLs are masked, so a path or a name stays even if a password is the same word.
fn mask(node: &mut Yaml, is_value: bool, secrets: &Secrets, redactor: &mut Redactor) {
    match node {
        Yaml::String(text) if is_value && secrets.values.contains(text) => *text = MASK.into(),
        Yaml::String(text) if is_value || text.contains("://") => *text = redactor.mask(text),
        Yaml::Number(number) if is_value && secrets.values.contains(&number.to_string()) => {
            *node = MASK.into()
        }
        Yaml::Sequence(items) => items
            .iter_mut()
            .for_each(|it| mask(it, is_value, secrets, redactor)),
        Yaml::Mapping(fields) => {
            for (key, field) in fields {
                let holds_values = matches!(key.as_str(), Some("values" | "set" | "helmArgs"));
                mask(field, is_value || holds_values, secrets, redactor);
            }
        }
        _ => {}
    }
}
