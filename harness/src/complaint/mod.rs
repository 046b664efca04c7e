//! What Helm, kubectl and the API server say when they fail, as data. No I/O.
//!
//! Their phrases are only here. Other code matches on a [`Complaint`], or on the [`Obstacle`] to a pull.

mod api_server;
mod ending;
mod groups;
mod helm;
mod invalid;
mod known;
pub mod kustomize;
mod outage;
mod pull;
mod template;
#[cfg(test)]
mod tests;

pub use ending::{Ended, Ending};
pub use helm::{outage_in_helm, without_cancellation};
pub use invalid::unreadable_fields;
pub use known::{ApiKind, Complaint, Conflict, FieldError, FieldProblem, Named, WebhookError};
pub use outage::Outage;
pub use pull::Obstacle;
pub use template::{TemplateError, TemplateProblem};

/// All that `output` complains of. It may also be the message of an event or a condition.
pub fn parse(output: &str) -> Vec<Complaint> {
    // Helm 4 logs the error too, with its quotes escaped.
    let lines = output.lines().filter(|line| !line.starts_with("level="));
    let text = Vec::from_iter(lines).join("\n");
    let parsers = [
        helm::parse,
        invalid::parse,
        api_server::parse,
        kustomize::parse,
    ];
    parsers.map(|parse| parse(&text)).concat()
}

/// The line that tells of the last error, whether or not it is a known one.
pub fn last_error(output: &str) -> Option<&str> {
    let mut lines = output.lines().map(str::trim);
    lines.rfind(|line| line.to_lowercase().starts_with("error"))
}

/// Whether it speaks of this kind of object at all. Each error has its own way to name one.
pub fn names_kind(output: &str, kind: &str) -> bool {
    let mut words = output.split(|c: char| !c.is_alphanumeric());
    words.any(|word| word == kind)
}
