use super::value_ignored;
use crate::finding::rules::prelude::*;

pub static RULE: Rule = Rule {
    id: "option-ignored",
    severity: Severity::Warning,
    summary: "The chart offers a key that changes no render",
    example: "values.yaml has `extraEnvFrom`, and the template reads `envFrom`. Users set it, and nothing happens.",
    advice: "Have the templates read the key, or take it out of values.yaml. Keep reading any other spelling, which users may have found.",
    cases: &[IN_ONE_FORM],
    judge: Judge::Options,
    ..Rule::DEFAULTS
};

pub const IN_ONE_FORM: Case = Case::note(
    "a key that works with only one of the kinds as which the chart can run its pods",
    "Read it for the other kind too, best from a helper that both share. Or say in values.yaml which kind it is for.",
);

/// A key that changes nothing.
#[derive(Clone, Debug, PartialEq)]
pub struct IgnoredKey {
    pub key: String,
    pub why: Why,
    /// The old version, if the value made a difference there.
    pub worked_in: Option<String>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Why {
    /// With the nearest key that is read.
    Unread(Option<String>),
    /// Templates ask whether it is set, and print none of it.
    OnlyTested,
    /// One template has this in its place.
    Misspelt(String),
    /// With the values under which that template runs, if it takes any.
    DefaultsToTrue(Option<String>),
    /// It is read under the switch of another section, and not under that of its own.
    UnderAnotherSwitch(String),
    /// By the kinds of workload.
    InOneForm { with: String, without: String },
    /// With the values that would turn it on, if any were found.
    NotInEffect(Option<String>),
}

impl Why {
    /// The key may be meant so.
    pub fn is_minor(&self) -> bool {
        matches!(self, Self::InOneForm { .. })
    }
}

#[derive(Clone, Debug, PartialEq)]
enum Whose {
    Charts,
    Users,
}

impl IgnoredKey {
    pub fn offered(all: Vec<(Id, Self)>) -> (&'static Rule, Draft) {
        let case = all
            .iter()
            .all(|it| it.1.why.is_minor())
            .then_some(&IN_ONE_FORM);
        (&RULE, Draft::within(Whose::Charts, all).in_case(case))
    }

    pub fn given(all: Vec<(Id, Self)>) -> (&'static Rule, Draft) {
        let case = all
            .iter()
            .all(|it| it.1.is_harmless())
            .then_some(&value_ignored::NOT_IN_EFFECT);
        (
            &value_ignored::RULE,
            Draft::within(Whose::Users, all).in_case(case),
        )
    }

    pub fn is_harmless(&self) -> bool {
        matches!(self.why, Why::NotInEffect(_)) && self.worked_in.is_none()
    }
}

impl Violation<Whose> for IgnoredKey {
    fn word(all: &[(Id, Self)], whose: &Whose) -> Text {
        let clauses = all.iter().map(
            |(
                _,
                Self {
                    key,
                    why,
                    worked_in,
                },
            )| {
                let worked = worked_in
                    .as_ref()
                    .map(|it| format!(" worked in {it}, and now"));
                let why = match why {
                    Why::Unread(None) => "is read by no template".into(),
                    Why::Unread(Some(near)) => {
                        format!("is read by no template, though `{near}` is")
                    }
                    Why::Misspelt(read) => format!("is misspelt as `{read}` in a template"),
                    Why::OnlyTested => "is tested, and never printed".into(),
                    Why::DefaultsToTrue(values) => format!(
                        "cannot be turned off{}, since `default true` replaces false",
                        values
                            .as_ref()
                            .map(|it| format!(" with {it}"))
                            .unwrap_or_default()
                    ),
                    Why::UnderAnotherSwitch(switch) => {
                        format!("is read under `{switch}`, and not under its own section's switch")
                    }
                    Why::InOneForm { with, without } => {
                        format!("is read for the {with}, and not for the {without}")
                    }
                    Why::NotInEffect(None) => "makes no difference to the render".into(),
                    Why::NotInEffect(Some(values)) => format!("takes effect only with {values}"),
                };
                format!("`{key}`{} {why}", worked.unwrap_or_default())
            },
        );
        let opening = match whose {
            Whose::Charts => by_count(
                all.len(),
                "The chart offers a key that changes nothing:",
                "The chart offers keys that change nothing:",
            ),
            Whose::Users => by_count(
                all.len(),
                "A value that was given changes nothing:",
                "Values that were given change nothing:",
            ),
        };
        Text::listing(opening, clauses)
    }
}
