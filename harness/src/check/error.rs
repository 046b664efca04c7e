//! Why a check has no verdict of its own.

use crate::record::Verdict;

pub type Result<T> = std::result::Result<T, CheckError>;

#[derive(Clone, Debug)]
pub enum CheckError {
    /// The check is wrongly written, and waiting will not help.
    Invalid(String),
    /// What it is about is not there.
    Missing(String),
    Unreadable(String),
}

impl From<CheckError> for Verdict {
    fn from(error: CheckError) -> Self {
        match error {
            CheckError::Invalid(why) | CheckError::Missing(why) => Self::new(false, why),
            CheckError::Unreadable(why) => Self::unknown(why),
        }
    }
}
