//! What an `exercise` leaves for its step.

use std::sync::Arc;

use crate::finding::Exercised;
use crate::manifest::Declared;

#[derive(Clone)]
pub struct ExerciseResult {
    pub package: Arc<Declared>,
    pub exercised: Exercised,
    /// One of the user's objects was deleted and made anew, so its data may be gone.
    pub was_in_place: bool,
    /// It is not `optional`, and could try nothing.
    pub is_in_vain: bool,
}
