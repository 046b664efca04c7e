//! The mask, and the sizes that decide how a value is searched for.

pub const MASK: &str = "[masked]";
/// Shorter values, such as `true` or `admin`, are common words: masking them would garble a report.
pub const MIN_SECRET_BYTES: usize = 6;
/// A longer value is a file, which is searched for in fewer forms.
pub const MAX_CREDENTIAL_BYTES: usize = 4096;
