//! The kinds of cause that a failed step can have.

/// Of those that the tools put into words, the first that they tell of explains the step.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Cause {
    /// No value can mend the chart. Nothing was applied, and its own message may read like any other.
    BrokenTemplate,
    MissingValue,
    TooLarge,
    StoredVersion,
    Conflict,
    Ownership,
    MissingKind,
    Immutable,
    Admission,
    WebhookDown,
    Invalid,
    /// An object does not fit the schema, and the error does not say which.
    Undecodable,
    MissingNamespace,
    MissingImage,
    /// A webhook refuses the pods that would serve it.
    OwnWebhook,
    Scheduling,
    /// A new pod waits for an old one, which waits for the new one.
    Deadlock,
    ComesBack,
    Terminating,
    /// It would take a running container to pass.
    Simulated,
    Other,
}
