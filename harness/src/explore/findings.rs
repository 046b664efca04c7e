//! Makes one finding of each cause.

use std::collections::BTreeSet;

use serde_json::Value;

use super::confirm::Confirmed;
use super::model::Model;
use super::place::place_of;
use super::render::Target;
use super::search::Lead;
use super::values::{Circumstance, Configuration, Trust};
use crate::finding::options::{Elsewhere, Fault, Shown, Spread};
use crate::finding::{Age, Case, OptionFinding, Rule, TemplateLine};
use crate::record::Severity;

/// A lead, with all that decides which finding it belongs to.
pub struct Placed {
    pub lead: Lead,
    shown: Shown,
    place: Option<TemplateLine>,
    rule: &'static Rule,
    case: Option<&'static Case>,
}

impl Placed {
    pub fn new(lead: Lead, model: &Model) -> Self {
        let place = place_of(&lead, model);
        let file = |it: &TemplateLine| {
            format!(
                "{}:{}",
                it.file.split_once('/').unwrap_or_default().1,
                it.line
            )
        };
        let shown = Shown {
            fault: lead.symptom.fault.clone(),
            values: described(&lead.configuration),
            elsewhere: lead.configuration.circumstances.iter().find_map(elsewhere),
            weight: lead.weight,
            template: place.as_ref().map_or("the chart".into(), file),
        };
        let (rule, case) = shown.rule();
        Self {
            lead,
            shown,
            place,
            rule,
            case,
        }
    }

    pub fn is_note(&self) -> bool {
        self.case.map_or(self.rule.severity, |it| it.severity) == Severity::Note
    }

    /// All that is trivial in one way counts as one cause.
    pub fn has_same_cause(&self, other: &Self) -> bool {
        let (own, theirs) = (&self.lead, &other.lead);
        let is_same_fault = match (&own.symptom.fault, &theirs.symptom.fault) {
            (Fault::Missed { key: a, .. }, Fault::Missed { key: b, .. }) => a == b,
            (Fault::DuplicateKey { key: a, .. }, Fault::DuplicateKey { key: b, .. }) => a == b,
            // As in a walk, where a rule on manifests makes one finding of all its objects.
            (Fault::Judged { .. }, Fault::Judged { .. }) => true,
            (Fault::Unserved { api_version: a, .. }, Fault::Unserved { api_version: b, .. }) => {
                a == b
            }
            (Fault::Dangling { target: a, .. }, Fault::Dangling { target: b, .. }) => {
                a == b
                    && (a.id().is_some()
                        || own
                            .configuration
                            .settings
                            .keys()
                            .any(|it| theirs.configuration.touches(it)))
            }
            _ => false,
        };
        let given = |it: &Lead| {
            BTreeSet::from_iter(
                it.configuration
                    .settings
                    .iter()
                    .filter(|it| it.1.spans_lines())
                    .map(|it| it.0.clone()),
            )
        };
        let is_same_values = !given(own).is_disjoint(&given(theirs))
            || own.configuration == theirs.configuration
                && (own.configuration.len() > 0 || own.symptom.is_like(&theirs.symptom));
        (self.rule.id, self.case) == (other.rule.id, other.case)
            && (self.is_note()
                || is_same_fault
                || is_same_values
                || self.place.is_some() && self.place == other.place)
    }
}

pub fn findings(
    confirmed: Vec<Confirmed>,
    target: &Target,
    kubernetes: &str,
) -> Vec<OptionFinding> {
    let mut groups = Vec::<(Age, Vec<Placed>)>::new();
    // An object that stays in the release's namespace loses its neighbours, which is no second fault.
    let left_behind = confirmed
        .iter()
        .filter_map(|it| match &it.lead.symptom.fault {
            Fault::Missed {
                object,
                spread: Spread::Namespace,
                ..
            } => Some((object.clone(), it.lead.configuration.clone())),
            _ => None,
        });
    let left_behind = Vec::from_iter(left_behind);
    for Confirmed { lead, age } in confirmed {
        if let Fault::Dangling { object, .. } = &lead.symptom.fault
            && left_behind
                .iter()
                .any(|it| (&it.0, &it.1) == (object, &lead.configuration))
        {
            continue;
        }
        let placed = Placed::new(lead, &target.model);
        // It may be what joins two groups.
        let is_joined = |it: &mut (Age, Vec<Placed>)| {
            it.0 == age && it.1.iter().any(|it| it.has_same_cause(&placed))
        };
        let mut group = Vec::from_iter(groups.extract_if(.., is_joined).flat_map(|it| it.1));
        group.push(placed);
        groups.push((age, group));
    }
    groups
        .into_iter()
        .map(|(age, group)| finding(&group, age, target, kubernetes))
        .collect()
}

fn finding(group: &[Placed], age: Age, target: &Target, kubernetes: &str) -> OptionFinding {
    let Placed {
        lead,
        rule,
        case,
        place,
        ..
    } = &group[0];
    let with_subjects = |Placed { lead, shown, .. }: &Placed| {
        let keys = (lead.configuration.settings.iter())
            .map(|(key, it)| it.left_out.as_ref().unwrap_or(key).id());
        let mut subjects = Vec::from_iter(keys.chain(lead.symptom.fault.object().cloned()));
        subjects.extend(subjects.is_empty().then(|| target.installation.id()));
        (subjects, shown.clone())
    };
    let mut command = target.command(&lead.configuration, kubernetes);
    if lead.symptom.needs_server() {
        let template = lead
            .symptom
            .file
            .map(|it| &target.model.charts.templates[it].name);
        let only = template
            .and_then(|it| it.split_once('/'))
            .map(|it| format!(" --show-only {}", it.1));
        command += &format!(
            "{} | kubectl apply --dry-run=server -f -",
            only.unwrap_or_default()
        );
    }
    if let Fault::FailsLint { .. } = lead.symptom.fault {
        command = target.lint_command(&lead.configuration);
    }
    let mut all = target.required.clone();
    all.settings.extend(lead.configuration.settings.clone());
    OptionFinding {
        rule,
        draft: Shown::draft(group.iter().map(with_subjects).collect(), *case),
        values: all.values(),
        command: Some(command),
        template: place.clone(),
        age,
        has_own_severity: matches!(
            lead.symptom.fault,
            Fault::Judged {
                compares_versions: true,
                ..
            }
        ),
        is_of_own_values: lead.symptom.breaks_render() && target.is_own(&lead.configuration),
    }
}

/// Each setting, as a sentence names it.
pub fn described(configuration: &Configuration) -> Vec<String> {
    let settings = configuration
        .settings
        .iter()
        .map(|(key, it)| match &it.value {
            _ if let Some(field) = &it.left_out => format!("no `{field}`"),
            Value::String(text)
                if it.trust == Trust::Offered
                    && regex::regex!(r"^[A-Za-z-]{1,24}$").is_match(text) =>
            {
                format!("`{key}={text}`")
            }
            Value::String(text) if text.is_empty() => format!("`{key}` empty"),
            Value::String(_) | Value::Array(_) | Value::Object(_) => format!("`{key}` set"),
            other => format!("`{key}={other}`"),
        });
    let is_upgrade = configuration
        .has(&Circumstance::Upgrade)
        .then(|| "an upgrade".to_owned());
    settings.chain(is_upgrade).collect()
}

fn elsewhere(circumstance: &Circumstance) -> Option<Elsewhere> {
    Some(match circumstance {
        Circumstance::OtherRelease => Elsewhere::Release,
        Circumstance::LongRelease => Elsewhere::LongRelease,
        Circumstance::OtherNamespace => Elsewhere::Namespace,
        Circumstance::VendorVersion => Elsewhere::Vendor,
        Circumstance::Digest => Elsewhere::Digest,
        Circumstance::Subchart => Elsewhere::Subchart,
        Circumstance::Api(_) | Circumstance::Upgrade => return None,
    })
}
